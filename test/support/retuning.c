#include "support/retuning.h"

#include <string.h>

#include "config/load.h"
#include "support/rig.h"

int retune_after_braking(const char *yaml, void (*tick)(void))
{
    struct error error;
    struct config_source source = {.name = "retune", .text = yaml, .size = strlen(yaml)};
    struct config *next = config_load(&source, &error);
    REQUIRE(next, "%s in\n%.2000s", error.text, yaml);

    int ticks = 0;
    for (; engine_retune_overruns(rig.engine, &next->engine); ticks++) {
        REQUIRE(ticks * rig.config->period < 60, "the retune never lands");
        rig.frame.units[0].events |= EVENT_BRAKE;
        tick();
    }
    config_free(next);
    REQUIRE(rig_reload(yaml), "the retune is refused");
    return ticks;
}
