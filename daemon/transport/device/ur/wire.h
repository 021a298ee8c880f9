/* The packets of Universal Robots' RTDE, protocol version 2. Pure. */
#pragma once

#include "base/buffer.h"
#include "config/device_config.h"

#define RTDE_HEADER_SIZE 3
#define RTDE_TEXT_SIZE 256
#define RTDE_SETPOINTS_SIZE (1 + 4 + 8 * ROBOT_JOINTS)

enum rtde_type {
    RTDE_PROTOCOL = 'V',
    RTDE_SOFTWARE = 'v',
    RTDE_OUTPUTS = 'O',
    RTDE_INPUTS = 'I',
    RTDE_START = 'S',
    RTDE_DATA = 'U',
    RTDE_TEXT = 'M',
};

struct rtde_packet {
    int type;
    const uint8_t *payload; /* borrowed */
    size_t size;
};

/* Gives the bytes that the first packet takes: 0 if it is not whole yet, -1 if it is no packet. */
int rtde_split(const uint8_t *bytes, size_t size, struct rtde_packet *packet);

/* Of a text packet in either version's layout, as printable ASCII. True for a warning or worse. */
bool rtde_parse_text(const struct rtde_packet *packet, char text[RTDE_TEXT_SIZE]);

struct rtde_recipe {
    int count;
    struct rtde_field {
        char name[32];
        const char *type;
    } fields[8];
};

/* Those of struct ur_state. */
extern const struct rtde_recipe rtde_output_recipe;
/* The counter, then the joints. */
struct rtde_recipe rtde_input_recipe(int first_register);

void rtde_append_names(const struct rtde_recipe *recipe, struct buffer *out);
/* Gives the id from the reply to a recipe, or -1 with the field that voids it. */
int rtde_parse_recipe(const struct rtde_packet *reply, const struct rtde_recipe *recipe,
                      struct error *error);

struct ur_state {
    double time; /* seconds since the controller started */
    double joints[ROBOT_JOINTS];
    double wrench[WRENCH_VALUES];
    uint32_t program;
    int32_t robot_mode, safety_mode;
    double speed_scale; /* the controller's limiter times the pendant's slider */
};

bool rtde_parse_state(const struct rtde_packet *packet, int recipe, struct ur_state *state,
                      struct error *error);

bool ur_may_move(const struct ur_state *state, struct error *why_not);
/* Not merely paused: it can only start from its beginning. */
bool ur_program_is_stopped(const struct ur_state *state);

void rtde_pack_setpoints(uint8_t payload[RTDE_SETPOINTS_SIZE], int recipe, int32_t counter,
                         const double joints[ROBOT_JOINTS]);
