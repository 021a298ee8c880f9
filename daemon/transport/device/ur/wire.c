#include "transport/device/ur/wire.h"

#include <stdio.h>

#include "transport/device/io/bytes.h"

#define STATE_SIZE (1 + 8 + 8 * ROBOT_JOINTS + 8 * WRENCH_VALUES + 3 * 4 + 2 * 8)
#define TEXT_LEVEL_INFO 3
#define PROGRAM_PLAYING 2
#define ROBOT_RUNNING 7
#define SAFETY_NORMAL 1
#define SAFETY_REDUCED 2

int rtde_split(const uint8_t *bytes, size_t size, struct rtde_packet *packet)
{
    if (size < RTDE_HEADER_SIZE)
        return 0;
    size_t whole = get_u16(bytes);
    if (whole < RTDE_HEADER_SIZE)
        return -1;
    *packet = (struct rtde_packet){bytes[2], bytes + RTDE_HEADER_SIZE, whole - RTDE_HEADER_SIZE};
    return whole <= size ? (int)whole : 0;
}

static void copy_printable(const uint8_t *bytes, size_t size, char text[RTDE_TEXT_SIZE])
{
    size_t length = size < RTDE_TEXT_SIZE ? size : RTDE_TEXT_SIZE - 1;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
    text[length] = '\0';
}

/* Version 1's layout can come even after version 2 was asked for; only the lengths tell. */
bool rtde_parse_text(const struct rtde_packet *packet, char text[RTDE_TEXT_SIZE])
{
    const uint8_t *at = packet->payload;
    size_t size = packet->size;
    text[0] = '\0';
    if (size == 0)
        return false;
    size_t length = at[0];
    if (length + 3 <= size && length + 3 + at[1 + length] == size) {
        copy_printable(at + 1, length, text);
        return at[size - 1] < TEXT_LEVEL_INFO;
    }
    copy_printable(at + 1, size - 1, text);
    return at[0] < TEXT_LEVEL_INFO;
}

const struct rtde_recipe rtde_output_recipe = {8,
                                               {{"timestamp", "DOUBLE"},
                                                {"actual_q", "VECTOR6D"},
                                                {"actual_TCP_force", "VECTOR6D"},
                                                {"runtime_state", "UINT32"},
                                                {"robot_mode", "INT32"},
                                                {"safety_mode", "INT32"},
                                                {"speed_scaling", "DOUBLE"},
                                                {"target_speed_fraction", "DOUBLE"}}};

struct rtde_recipe rtde_input_recipe(int first_register)
{
    struct rtde_recipe recipe = {.count = 1 + ROBOT_JOINTS};
    for (int i = 0; i < recipe.count; i++) {
        struct rtde_field *field = &recipe.fields[i];
        snprintf(field->name, sizeof field->name, "input_%s_register_%d", i ? "double" : "int",
                 (uint8_t)(first_register + (i ? i - 1 : 0)));
        field->type = i ? "DOUBLE" : "INT32";
    }
    return recipe;
}

void rtde_append_names(const struct rtde_recipe *recipe, struct buffer *out)
{
    for (int i = 0; i < recipe->count; i++)
        buffer_printf(out, "%s%s", i ? "," : "", recipe->fields[i].name);
}

static bool check_field(const struct rtde_field *field, const char *type, struct error *error)
{
    if (!type)
        return FAIL(error, "its reply has no type for %s", field->name);
    if (strcmp(type, "IN_USE") == 0)
        return FAIL(error,
                    "%s is in use by a fieldbus, a URCap or another client; free it, or choose "
                    "another firstRegister",
                    field->name);
    if (strcmp(type, "NOT_FOUND") == 0)
        return FAIL(error, "its software has no %s; registers from 24 need version 3.9 or 5.3",
                    field->name);
    return strcmp(type, field->type) == 0 ||
           FAIL(error, "it gives %s as %.40s, not %s", field->name, type, field->type);
}

int rtde_parse_recipe(const struct rtde_packet *reply, const struct rtde_recipe *recipe,
                      struct error *error)
{
    char types[RTDE_TEXT_SIZE], *rest = reply->size ? types : NULL;
    if (reply->size)
        copy_printable(reply->payload + 1, reply->size - 1, types);
    for (int i = 0; i < recipe->count; i++)
        if (!check_field(&recipe->fields[i], strsep(&rest, ","), error))
            return -1;
    if (!rest)
        return reply->payload[0];
    error_set(error, "its reply has more types than were asked for");
    return -1;
}

/* False if one is not a plausible number. */
static bool take_doubles(const uint8_t **at, double *values, int count)
{
    bool are_numbers = true;
    for (int i = 0; i < count; i++, *at += 8) {
        values[i] = get_double(*at);
        are_numbers &= fabs(values[i]) <= LARGEST;
    }
    return are_numbers;
}

bool rtde_parse_state(const struct rtde_packet *packet, int recipe, struct ur_state *state,
                      struct error *error)
{
    if (packet->size != STATE_SIZE || packet->payload[0] != recipe)
        return FAIL(error, "it sent a data packet that does not fit the recipe");
    const uint8_t *at = packet->payload + 1;
    bool are_numbers = take_doubles(&at, &state->time, 1);
    are_numbers &= take_doubles(&at, state->joints, ROBOT_JOINTS);
    are_numbers &= take_doubles(&at, state->wrench, WRENCH_VALUES);
    state->program = get_u32(at);
    state->robot_mode = (int32_t)get_u32(at + 4);
    state->safety_mode = (int32_t)get_u32(at + 8);
    at += 12;
    double scales[2];
    are_numbers &= take_doubles(&at, scales, COUNT_OF(scales));
    state->speed_scale = scales[0] * scales[1];
    return are_numbers || FAIL(error, "it sent a value that is not a number, or is beyond 1e9");
}

#define WORDS_FOR(table, index, otherwise)                                                         \
    ((index) >= 0 && (index) < COUNT_OF(table) && (table)[index] ? (table)[index] : (otherwise))

bool ur_program_is_stopped(const struct ur_state *state)
{
    return state->program < PROGRAM_PLAYING;
}

bool ur_may_move(const struct ur_state *state, struct error *why_not)
{
    static const char *const safety[] = {
        [3] = "a protective stop",       [4] = "recovery mode",     [5] = "a safeguard stop",
        [6] = "a system emergency stop", [7] = "an emergency stop", [8] = "a safety violation",
        [9] = "a safety fault"};
    static const char *const robot[] = {
        "disconnected", "waiting for its safety setup to be confirmed",
        "booting",      "powered off",
        "powering on",  "idle, with its brakes on",
        "in backdrive", [8] = "updating its firmware"};
    static const char *const program[] = {"stopped", "stopped", NULL,
                                          "paused",  "paused",  "resuming"};
    int64_t playing = state->program;
    if (state->safety_mode != SAFETY_NORMAL && state->safety_mode != SAFETY_REDUCED)
        return FAIL(why_not, "the robot is in %s (safety mode %d)",
                    WORDS_FOR(safety, state->safety_mode, "a safety stop"), state->safety_mode);
    if (state->robot_mode != ROBOT_RUNNING)
        return FAIL(why_not, "the robot is %s (robot mode %d)",
                    WORDS_FOR(robot, state->robot_mode, "not running"), state->robot_mode);
    if (playing != PROGRAM_PLAYING)
        return FAIL(why_not, "the robot's program is %s",
                    WORDS_FOR(program, playing, "not playing"));
    return state->speed_scale > 0 || FAIL(why_not, "the robot's speed is scaled to 0");
}

void rtde_pack_setpoints(uint8_t payload[RTDE_SETPOINTS_SIZE], int recipe, int32_t counter,
                         const double joints[ROBOT_JOINTS])
{
    payload[0] = (uint8_t)recipe;
    uint8_t *at = put_u32(payload + 1, (uint32_t)counter);
    for (int i = 0; i < ROBOT_JOINTS; i++)
        at = put_double(at, joints[i]);
}
