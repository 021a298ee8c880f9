/*
 * What the arm has to brake for: the joints' ends of travel, the workspace and the stand-off from
 * singularities. Each becomes a linear bound on this tick's velocities. Private to this folder.
 *
 * All are planned by one rule: the whole arm could still make a straight stop before the wall, in
 * half the room. Such a stop keeps the locks and every other limit, so the bounds never conflict.
 */
#pragma once

#include "model/arm/work.h"
#include "model/spatial/dexterity.h"
#include "model/spatial/polytope.h"

struct approach {
    double distance, speed; /* toward the wall, in the last tick; neither is negative */
};

/* The faces are those of the polytope that arm_walls_find was given. */
struct arm_walls {
    double stop_time;                      /* s, for a straight stop as planned */
    struct approach joints[MAX_JOINTS][2]; /* the lower end and the upper */
    struct approach faces[MAX_FACES];
    double face_offsets[MAX_FACES]; /* what the path's bend adds to the bound */
    int face_numbers[MAX_FACES];    /* the bit in heldByWalls */
    int face_count;
    int singular_face; /* or -1 */

    /* Only with a jerk limit. */
    double lead_time;     /* s, see arm_jerk_lead_time */
    double eased_time;    /* s; a wall is neared at its distance over this */
    double singular_bend; /* how fast the dexterity's fall grows at these velocities, in m/s² */
};

/* As arm_stop. */
void arm_plan_stop(const struct arm_agility *agility, struct arm_state *state, int64_t ticks,
                   double dt);

/* Finds the walls within reach, and gives `bounds` their normals. `dexterity` may be NULL. */
void arm_walls_find(const struct arm_work *work, const struct dexterity *dexterity,
                    struct arm_walls *walls, struct polytope *bounds);

enum caution {
    BRAKE_AS_PLANNED,
    BRAKE_LATE, /* spends most of the rule's spare room, so that the tool's own limits can hold */
};

void arm_walls_bound(const struct arm_work *work, const struct arm_walls *walls,
                     enum caution caution, struct polytope *bounds);

/* Whether some wall is nearer than the rule allows, which only a retune brings about. */
bool arm_walls_too_near(const struct arm_work *work, const struct arm_walls *walls);

/* The share of a stop's velocities that keeps it straight: those walls' that it is heading into. */
double arm_walls_straight_share(const struct arm_work *work, const struct arm_walls *walls,
                                const struct polytope *bounds, const double *velocities,
                                struct contacts *contacts);

/* Narrows the bounds to each joint's speed, braking and acceleration limits, which always hold. */
void arm_joint_bounds(const struct arm_work *work, struct polytope *bounds);
