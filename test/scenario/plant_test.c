/*
 * Random days in a machine's life, judged by its drive (plant/drive.c). PLANT_SCENARIOS sets how
 * many, and PLANT_SCENARIO replays the one that a failure names.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "plant/plant.h"
#include "support/suite.h"

#define EVENTS_IN_A_SCENARIO 14
#define USUAL_SCENARIOS 300

const char suite_name[] = "plant";

static struct random dice;
/* What a careful operator knows. Until both are seen to, he does not start the machine. */
static bool needs_homing, needs_tare;

static bool chance(double probability)
{
    return random_chance(&dice, probability);
}

static double a_while(void)
{
    return chance(0.15) ? random_between(&dice, 1.6, 2.2) : random_magnitude(&dice, 0.002, 0.5);
}

static bool is_told_to_run(void)
{
    return plant.setup.run_is_enable ? plant.drive.enabled : plant.client.run;
}

static void set_run(bool run)
{
    plant_note("run %d", run);
    plant.client.run = run;
    if (plant.setup.run_is_enable)
        drive_enable(run);
}

static bool is_at_rest(void)
{
    return plant_signal(SLOT(out.unit.state)) != STATE_RUNNING &&
           plant_signal(SLOT(out.unit.state)) != STATE_STOPPING;
}

static void mend_everything(void)
{
    plant.drive.cable = CABLE_GOOD;
    plant.sensor_is_dead = plant.client.is_silent = false;
}

static void push(void)
{
    plant.hand = chance(0.35) ? 0 : random_between(&dice, -30, 30);
    plant_note("hand %.1f", plant.hand);
}

/* Whoever tares lets go first, and stays away until it is done. */
static void tare(void)
{
    plant.hand = 0;
    plant_wait(0.3);
    bool accepted = daemon_command(COMMAND_TARE);
    plant_note("tare %d", accepted);
    if (accepted && !needs_homing && !plant.sensor_is_dead && chance(0.5))
        set_run(true);
    while (plant_signal(SLOT(out.sensor.taring)))
        plant_wait(0.01);
    needs_tare &= !accepted;
}

static void toggle_run(void)
{
    if (!is_told_to_run() && needs_tare)
        tare();
    else if (is_told_to_run() || !needs_homing)
        set_run(!is_told_to_run());
}

static void move_by_hand(void)
{
    if (!plant.setup.reports)
        return;
    set_run(false);
    /* The daemon cannot know that the drive is disabled, unless that is its run. */
    plant_wait(0.01);
    while (plant.is_up && !plant.setup.run_is_enable && !is_at_rest())
        plant_wait(0.01);
    drive_enable(false);
    double distance = copysign(random_magnitude(&dice, 1e-4, 0.3), -plant.drive.position);
    plant_note("moved %.4f", distance);
    plant.drive.position += distance;
    plant_wait(0.02 + a_while() / 4);
    drive_enable(!plant.setup.run_is_enable);
}

static void cut_drive_off(void)
{
    if (!plant.setup.polls_drive)
        return;
    plant.drive.cable = chance(0.6)   ? CABLE_PULLED
                        : chance(0.5) ? CABLE_LOSES_REPLIES
                                      : CABLE_REFUSES_WRITES;
    plant.drive.excused += drive_tolerance();
    plant_note("cable %d", plant.drive.cable);
    plant_wait(a_while() / 2);
    if (chance(0.3))
        set_run(false);
    if (chance(0.3))
        move_by_hand();
    plant_wait(a_while() / 2);
    if (chance(0.8)) {
        plant.drive.cable = CABLE_GOOD;
        plant_note("cable back");
    }
}

static void lose_source(void)
{
    /* A PLC that stops also stops its drive, which is not the daemon's doing. */
    if (!plant.setup.polls_sensor && !plant.setup.polls_drive)
        return;
    bool *is_dead = plant.setup.polls_sensor && (!plant.setup.polls_drive || chance(0.5))
                        ? &plant.sensor_is_dead
                        : &plant.client.is_silent;
    plant_note(is_dead == &plant.sensor_is_dead ? "sensor dead" : "client silent");
    *is_dead = true;
    plant_wait(a_while());
    if (chance(0.3))
        tare();
    *is_dead = false;
    plant_note("back");
}

static void damage_retained_state(void)
{
    char *path = path_join(plant.folder, "retained");
    int fd = open(path, O_RDWR);
    /* A file that is gone looks like a first start, which only guardedStart guards. */
    bool deletes = plant.setup.guarded && chance(0.4);
    if (fd >= 0) {
        plant_note(deletes ? "state deleted" : "state damaged");
        ck_assert(deletes       ? unlink(path) == 0
                  : chance(0.5) ? ftruncate(fd, 40) == 0
                                : pwrite(fd, "?", 1, 33) == 1);
        close(fd);
        needs_homing = !plant.setup.reports;
        needs_tare = plant.setup.bias != 0;
    }
    free(path);
}

static void restart(void)
{
    bool orderly = chance(0.5);
    plant_note(orderly ? "stop" : "kill");
    daemon_end(orderly);
    if (chance(0.25))
        damage_retained_state();
    if (chance(0.3))
        plant.knobs.other_axes = random_below(&dice, 4);
    if (chance(0.2))
        move_by_hand();
    plant_wait(a_while());
    plant_note("start, layout %d", plant.knobs.other_axes);
    daemon_start();
}

static void retune(void)
{
    struct tuning_knobs *knobs = &plant.knobs;
    knobs->speed = chance(0.5) ? TOP_SPEED : random_between(&dice, 0.05, TOP_SPEED);
    knobs->damping = random_between(&dice, 30, 100);
    knobs->dead_zone = random_between(&dice, DEAD_ZONE, 2);
    knobs->notch = chance(0.5) ? 0 : random_between(&dice, 10, 100);
    /* Without an acceleration limit an end of travel is a hard stop, as the manual says. */
    knobs->travel =
        plant.setup.limits_acceleration && chance(0.3) ? fabs(plant.drive.position) + 0.02 : 5;
    if (plant.setup.bias != 0 && !needs_tare)
        knobs->offset = random_between(&dice, -1, 1);
    plant_note("retune speed %.3f travel %.3f", knobs->speed, knobs->travel);
    daemon_retune();
}

static void shift_offset(void)
{
    if (!plant.client.gives_offset || !plant.client.run || is_at_rest())
        return;
    plant.client.offset = random_between(&dice, -0.02, 0.02);
    plant_note("offset %.3f", plant.client.offset);
    /* It is carried out whenever the axis runs next, and counts as a push until then. */
    plant.drive.excused += 0.04;
}

/* The next writer knows nothing of the last one's offset. */
static void change_writer(void)
{
    if (!plant.setup.polls_drive) {
        set_run(false);
        plant_wait(0.5);
    }
    plant_note("new writer");
    client_leave();
    plant_wait(plant.setup.uses_shm ? 0.005 : 0.3);
    plant.client.offset = 0;
    client_connect();
}

static void command(void)
{
    if (chance(0.4) && !needs_homing)
        plant_note("reset %d", daemon_command(COMMAND_RESET));
    if (!needs_tare || plant.setup.guarded || !is_told_to_run())
        plant_note("clear %d", daemon_command(COMMAND_CLEAR_FAULT));
}

/* Whatever has happened, the manual's steps bring the machine back. */
static void recover(void)
{
    plant_note("recovery");
    mend_everything();
    plant.hand = 0;
    plant.knobs.travel = 5;
    daemon_retune();
    set_run(false);
    plant_wait(0.6);
    if (needs_homing)
        plant.drive.position = plant.setup.home;
    if (needs_tare)
        plant_require(daemon_command(COMMAND_TARE), "the tare is refused");
    /* A start at startPosition learns only then that the drive is elsewhere. */
    for (int attempt = 0; attempt < 2 && plant_signal(SLOT(out.unit.state)) != STATE_RUNNING;
         attempt++) {
        set_run(false);
        daemon_command(COMMAND_RESET);
        daemon_command(COMMAND_CLEAR_FAULT);
        plant_wait(0.2);
        set_run(true);
        plant_wait(0.4);
    }
    double before = plant.drive.position;
    plant.hand = -15;
    plant_wait(0.5);
    plant_require(plant.drive.position > before + 0.01, "it does not give way after a recovery");
}

static void choose_setup(void)
{
    static const int polls[] = {1, 2, 4, 10};
    struct setup *setup = &plant.setup;
    setup->polls_drive = chance(0.8);
    /* Without guardedStart, what a PLC passes on after a restart is the PLC's business. */
    setup->guarded = !setup->polls_drive || chance(0.5);
    setup->reports = chance(0.6);
    setup->run_is_enable = setup->polls_drive && setup->reports && chance(0.5);
    setup->limits_acceleration = chance(0.5);
    setup->has_follower = chance(0.25);
    setup->polls_sensor = chance(0.5);
    setup->uses_shm = chance(0.5);
    setup->poll_ms = polls[random_below(&dice, COUNT_OF(polls))];
    setup->home = round(random_between(&dice, -0.45, 0.45) * 1e3) / 1e3;
    setup->bias = chance(0.3) ? 23 : 0;
    plant.client.gives_offset = chance(0.3);
    plant_note("guarded %d, drive %d, reports %d, enable %d, acceleration %d, follower %d, sensor "
               "%d, shm %d, poll %d, bias %g",
               setup->guarded, setup->polls_drive, setup->reports, setup->run_is_enable,
               setup->limits_acceleration, setup->has_follower, setup->polls_sensor,
               setup->uses_shm, setup->poll_ms, setup->bias);
}

static void run_scenario(uint64_t seed, const char *folder)
{
    static void (*const events[])(void) = {push,          push,          push,           toggle_run,
                                           toggle_run,    toggle_run,    command,        command,
                                           cut_drive_off, cut_drive_off, lose_source,    restart,
                                           restart,       move_by_hand,  tare,           retune,
                                           shift_offset,  change_writer, mend_everything};
    plant = (struct plant){.seed = seed,
                           .folder = folder,
                           .now = NS_PER_S,
                           .next_tick = NS_PER_S,
                           .knobs = {TOP_SPEED, 40, DEAD_ZONE, 5, 0, 0, 0}};
    dice = random_seeded(seed);
    choose_setup();
    plant.drive =
        (struct drive_model){.position = plant.setup.home, .enabled = !plant.setup.run_is_enable};
    needs_homing = false;
    needs_tare = plant.setup.bias != 0;
    daemon_start();
    plant_wait(0.05);
    toggle_run();
    push();
    for (int i = 0; i < EVENTS_IN_A_SCENARIO; i++) {
        plant_wait(a_while());
        events[random_below(&dice, COUNT_OF(events))]();
    }
    recover();

    daemon_end(false);
    char *path = path_join(folder, "retained");
    unlink(path);
    free(path);
    free(plant.client.block);
    buffer_free(&plant.story);
}

static long from_environment(const char *name, long usual)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

static void play(uint64_t seed)
{
    char folder[] = "/dev/shm/admitd-plant-XXXXXX";
    ck_assert(mkdtemp(folder));
    /* The daemon's log is for a replay. */
    ck_assert(getenv("PLANT_SCENARIO") || freopen("/dev/null", "w", stderr));
    run_scenario(seed, folder);
    rmdir(folder);
}

START_TEST(the_drive_is_never_surprised)
{
    play(_i);
}
END_TEST

/* Scenario 3723 of TEST_SEED=7. */
START_TEST(a_drive_that_catches_up_at_full_speed_keeps_the_limit)
{
    play(3723 + (7ull << 32));
}
END_TEST

/* Scenario 2787 of TEST_SEED=8. */
START_TEST(a_drive_may_have_obeyed_writes_whose_replies_were_lost)
{
    play(2787 + (8ull << 32));
}
END_TEST

/* Scenario 5655 of TEST_SEED=8. */
START_TEST(a_drive_that_is_enabled_near_the_setpoint_does_not_step_back)
{
    play(5655 + (8ull << 32));
}
END_TEST

/* Scenario 17933 of TEST_SEED=404. */
START_TEST(a_kill_just_after_a_write_does_not_send_the_drive_back)
{
    play(17933 + (404ull << 32));
}
END_TEST

void add_tests(TCase *tests)
{
    int only = (int)from_environment("PLANT_SCENARIO", -1);
    tcase_add_loop_test(tests, the_drive_is_never_surprised, only < 0 ? 0 : only,
                        only < 0 ? (int)from_environment("PLANT_SCENARIOS", USUAL_SCENARIOS)
                                 : only + 1);
    /* In these, a late poll comes while a drive stands just beyond the tolerance. */
    static const int rare[] = {1730, 1921, 3964, 5884, 7317};
    for (size_t i = 0; only < 0 && i < sizeof rare / sizeof *rare; i++)
        tcase_add_loop_test(tests, the_drive_is_never_surprised, rare[i], rare[i] + 1);
    if (only >= 0)
        return;
    tcase_add_test(tests, a_drive_that_catches_up_at_full_speed_keeps_the_limit);
    tcase_add_test(tests, a_drive_may_have_obeyed_writes_whose_replies_were_lost);
    tcase_add_test(tests, a_drive_that_is_enabled_near_the_setpoint_does_not_step_back);
    tcase_add_test(tests, a_kill_just_after_a_write_does_not_send_the_drive_back);
}
