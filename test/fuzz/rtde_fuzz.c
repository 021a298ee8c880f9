/* What a robot's controller sends: each packet is tried as text, as a recipe and as data. */
#include "fuzz/fuzzing.h"
#include "transport/device/ur/leash.h"

static void take_packet(const struct rtde_packet *packet, struct leash *leash)
{
    char text[RTDE_TEXT_SIZE];
    rtde_parse_text(packet, text);
    for (const char *at = text; *at; at++)
        PROMISE(*at >= ' ' && *at <= '~');

    struct error error;
    struct rtde_recipe inputs = rtde_input_recipe(DEFAULT_FIRST_REGISTER);
    bool fits_outputs = rtde_parse_recipe(packet, &rtde_output_recipe, &error) >= 0;
    bool fits_inputs = rtde_parse_recipe(packet, &inputs, &error) >= 0;
    PROMISE(!(fits_outputs && fits_inputs));

    struct ur_state state;
    if (!rtde_parse_state(packet, 1, &state, &error))
        return;
    bool moves =
        ur_may_move(&state, &error) && leash_holds(leash, &state, DEFAULT_MAX_LEAD, &error);
    for (int i = 0; i < ROBOT_JOINTS; i++) {
        PROMISE(isfinite(state.joints[i]) && isfinite(state.wrench[i]));
        PROMISE(!moves || fabs(state.joints[i] - leash->target[i]) <= DEFAULT_MAX_LEAD);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct leash leash = {.has_target = true};
    struct rtde_packet packet;
    for (int taken; (taken = rtde_split(data, size, &packet)) > 0; data += taken, size -= taken) {
        PROMISE((size_t)taken <= size);
        /* A copy of its own size, so that the sanitizer sees a read past the packet's end. */
        uint8_t *copy = malloc(packet.size ?: 1);
        PROMISE(copy);
        packet.payload = memcpy(copy, packet.payload, packet.size);
        take_packet(&packet, &leash);
        free(copy);
    }
    return 0;
}
