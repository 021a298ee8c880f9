/* Finds the wall, or the grip, that a stretch shows, and says how well it fits. */
#pragma once

#include "admitctl/identify/wall.h"

struct wall_fit {
    struct wall wall;
    int lag_doubt;    /* by so many samples the lag could differ and fit as well */
    bool never_left;  /* as in a grip; the face then means nothing */
    double from, to;  /* the first and the last touch, in s since the log began */
    double evidence;  /* the log of how much likelier the force is with the wall than without */
    double agreement; /* 0 to 1: how well the force follows as the axis presses in, noise aside */
};

/* False if the stretch shows no contact. */
bool wall_fit(const struct stretch *stretch, struct wall_fit *fit);

/* The force without the wall's part; NAN where that is unknown. `rest` has room for the stretch. */
void wall_subtract(const struct stretch *stretch, const struct wall *wall, double *rest);
