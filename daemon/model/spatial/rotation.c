#include "model/spatial/rotation.h"

#include "model/spatial/trig.h"

static struct vec3 axis_part(struct quaternion q)
{
    return (struct vec3){q.x, q.y, q.z};
}

struct quaternion quaternion_times(struct quaternion a, struct quaternion b)
{
    struct vec3 u = axis_part(a), v = axis_part(b);
    struct vec3 axis = vec3_step(vec3_step(vec3_cross(u, v), a.w, v), b.w, u);
    return (struct quaternion){axis.x, axis.y, axis.z, a.w * b.w - vec3_dot(u, v)};
}

struct quaternion quaternion_from_vector(struct vec3 turn)
{
    double angle = vec3_length(turn);
    struct sine_cosine half = sine_cosine(angle / 2);
    struct vec3 axis = vec3_scale(angle > 0 ? half.sine / angle : 0, turn);
    return (struct quaternion){axis.x, axis.y, axis.z, half.cosine};
}

struct vec3 quaternion_to_vector(struct quaternion q)
{
    double sine = vec3_length(axis_part(q));
    if (sine == 0)
        return (struct vec3){0};
    return vec3_scale(copysign(2 * arc_tangent(sine, fabs(q.w)) / sine, q.w), axis_part(q));
}

/* Each case is the quaternion times one of its own members, the first that is sure to be large. */
struct quaternion quaternion_from_rotation(const struct rotation *r)
{
    struct vec3 x = r->x, y = r->y, z = r->z;
    struct quaternion q;
    if (z.z >= 0 && x.x + y.y >= 0)
        q = (struct quaternion){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    else if (z.z >= 0)
        q = (struct quaternion){z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z, x.y - y.x};
    else if (x.x >= y.y)
        q = (struct quaternion){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    else
        q = (struct quaternion){x.y + y.x, 1 - x.x + y.y - z.z, z.y + y.z, z.x - x.z};
    return quaternion_unit(q);
}

struct rotation rotation_from_quaternion(struct quaternion unit)
{
    double x = unit.x, y = unit.y, z = unit.z, w = unit.w;
    return (struct rotation){{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
                             {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
                             {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}};
}

struct rotation rotation_from_rpy(struct vec3 rpy)
{
    struct sine_cosine r = sine_cosine(rpy.x), p = sine_cosine(rpy.y), y = sine_cosine(rpy.z);
    struct rotation roll = {{1, 0, 0}, {0, r.cosine, r.sine}, {0, -r.sine, r.cosine}};
    struct rotation pitch = {{p.cosine, 0, -p.sine}, {0, 1, 0}, {p.sine, 0, p.cosine}};
    struct rotation yaw = {{y.cosine, y.sine, 0}, {-y.sine, y.cosine, 0}, {0, 0, 1}};
    struct rotation tilt = rotation_times(&pitch, &roll);
    return rotation_times(&yaw, &tilt);
}

/* The roll is read from what the yaw leaves, so a pitch of 90° needs no case of its own. */
struct vec3 rotation_to_rpy(const struct rotation *r)
{
    double yaw = arc_tangent(r->x.y, r->x.x);
    struct rotation back = rotation_from_rpy((struct vec3){0, 0, -yaw});
    struct rotation tilt = rotation_times(&back, r);
    return (struct vec3){arc_tangent(-tilt.z.y, tilt.y.y), arc_tangent(-tilt.x.z, tilt.x.x), yaw};
}

struct rotation rotation_with_z(struct vec3 z)
{
    struct vec3 other = fabs(z.y) < 0.7 ? (struct vec3){0, 1, 0} : (struct vec3){1, 0, 0};
    struct vec3 x = vec3_unit(vec3_cross(other, z));
    return (struct rotation){x, vec3_cross(z, x), z};
}
