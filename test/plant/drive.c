/* The drive and the sensor, and the invariants: they are only what the drive sees. */
#include "plant/plant.h"

#define COUNT 1e-6 /* one count of the drive's position registers */
/* By then the virtual mass has stopped, and any gap has been made up. */
#define QUIET_SECONDS 1.5

static double seconds_since(int64_t then)
{
    return to_seconds(plant.now - then);
}

double drive_tolerance(void)
{
    return 4 * plant.setup.poll_ms * 1e-3 * TOP_SPEED + 3 * COUNT;
}

static void check_smooth_motion(double step, double velocity)
{
    const struct drive_model *drive = &plant.drive;
    double dt = seconds_since(drive->written_at), slack = 3 * COUNT;
    plant_require(fabs(step) <= 1.03 * TOP_SPEED * (dt + 1e-3 * (dt != drive->last_dt)) + slack,
                  "a speed of %g", step / dt);
    if (!plant.setup.limits_acceleration || plant.setup.has_follower || drive->smooth_writes < 2 ||
        dt != drive->last_dt)
        return;
    double change = TOP_ACCELERATION * dt * 1.01;
    plant_require(fabs(velocity - drive->velocity) <= 2 * change, "the velocity goes from %g to %g",
                  drive->velocity, velocity);
    /* An offset moves the position alone, within the speed limit. */
    plant_require(plant.client.gives_offset ||
                      fabs(step - drive->last_step) <= 3 * change * dt + 2 * slack,
                  "a step of %g after one of %g", step, drive->last_step);
}

static void obey(void)
{
    struct drive_model *drive = &plant.drive;
    double step = drive->setpoint - drive->position;
    drive->position = drive->setpoint;
    drive->unasked =
        seconds_since(plant.pushed_at) < QUIET_SECONDS ? 0 : drive->unasked + fabs(step);
    plant_require(drive->unasked <= 1e-4 + drive->excused, "it has moved %g with nobody pushing",
                  drive->unasked);
}

void drive_take(bool valid, const double *position, double velocity)
{
    struct drive_model *drive = &plant.drive;
    bool is_on_time = seconds_since(drive->written_at) < 1.5e-3 * plant.setup.poll_ms;
    drive->setpoint = position ? *position : drive->setpoint;
    double step = drive->setpoint - drive->position;
    bool obeys = valid && drive->enabled;

    /* A drive that is disabled under a running setpoint is not noticed before its next poll. */
    double state = plant_signal(SLOT(out.unit.state));
    if (obeys || (valid && state != STATE_RUNNING && state != STATE_STOPPING))
        plant_require(fabs(step) <= drive_tolerance(), "a valid step of %g", step);
    /* Within the tolerance, a setpoint and a drive that have been apart may simply meet. */
    bool was_moving = drive->last_state == STATE_RUNNING || drive->last_state == STATE_STOPPING;
    drive->last_state = state;
    drive->smooth_writes =
        obeys && drive->valid && is_on_time && was_moving ? drive->smooth_writes + 1 : 0;
    if (drive->smooth_writes)
        check_smooth_motion(step, velocity);
    plant_require(valid || velocity == 0, "a velocity of %g that is not valid", velocity);
    if (obeys)
        obey();
    drive->valid = valid;
    drive->velocity = velocity;
    drive->last_step = step;
    drive->last_dt = seconds_since(drive->written_at);
    drive->written_at = plant.now;
}

/* Like a real one, it waits for a new setpoint when it is enabled. */
void drive_enable(bool enabled)
{
    plant.drive.enabled = enabled;
    plant.drive.valid = false;
    plant.drive.excused += enabled ? 0 : 2 * drive_tolerance();
}

static void *open_device(const struct device_config *config, struct error *error)
{
    (void)config, (void)error;
    return &plant;
}

static void leave_device(void *device)
{
    (void)device;
}

static bool connect_drive(void *device, struct error *error)
{
    (void)device;
    return plant.drive.cable != CABLE_PULLED || FAIL(error, "no cable");
}

static enum device_outcome time_out(void)
{
    sleep_for(50 * NS_PER_MS);
    return DEVICE_LOST;
}

static enum device_outcome read_drive(void *device, double *values, struct error *error)
{
    (void)device, (void)error;
    if (plant.drive.cable == CABLE_PULLED || plant.drive.cable == CABLE_LOSES_REPLIES)
        return time_out();
    values[0] = round(plant.drive.position / COUNT) * COUNT;
    values[1] = plant.drive.enabled;
    return DEVICE_DONE;
}

/* The write list is the position, the velocity and valid. */
static enum device_outcome write_drive(void *device, struct device_outbox *outbox,
                                       struct error *error)
{
    (void)device;
    if (!outbox->refresh(outbox, error))
        return DEVICE_WITHHELD;
    if (plant.drive.cable == CABLE_PULLED)
        return time_out();
    if (plant.drive.cable == CABLE_REFUSES_WRITES)
        return DEVICE_REFUSED;
    double position = round(outbox->value[0] / COUNT) * COUNT;
    drive_take(outbox->value[2] != 0, outbox->entries & BIT(0) ? &position : NULL,
               outbox->entries & BIT(1) ? outbox->value[1] : 0);
    if (plant.drive.cable == CABLE_LOSES_REPLIES)
        return time_out();
    outbox->delivered = outbox->entries;
    return DEVICE_DONE;
}

static bool connect_sensor(void *device, struct error *error)
{
    (void)device;
    return !plant.sensor_is_dead || FAIL(error, "no cable");
}

static enum device_outcome read_sensor(void *device, double *values, struct error *error)
{
    (void)device, (void)error;
    values[0] = plant.hand + plant.setup.bias;
    return plant.sensor_is_dead ? DEVICE_LOST : DEVICE_DONE;
}

static enum device_outcome write_sensor(void *device, struct device_outbox *outbox,
                                        struct error *error)
{
    (void)device, (void)outbox, (void)error;
    return DEVICE_DONE;
}

const struct device_driver drive_driver = {.open = open_device,
                                           .close = leave_device,
                                           .cut = leave_device,
                                           .connect = connect_drive,
                                           .read = read_drive,
                                           .write = write_drive};
const struct device_driver sensor_driver = {.open = open_device,
                                            .close = leave_device,
                                            .cut = leave_device,
                                            .connect = connect_sensor,
                                            .read = read_sensor,
                                            .write = write_sensor};
