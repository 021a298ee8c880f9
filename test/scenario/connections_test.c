/* Actuators in the engine, and axes together: chains, circles and groups. */
#include "support/rig.h"

const char suite_name[] = "connections";

#define PLAIN(name, keys) "{name: " name ", startPosition: 0, admittance: *plain, " keys "}, "
#define DRIVEN_BY(axis) "connect: {admittance/measuredTorque: " axis "/admittance/outputTorque}"

static void run_all(void)
{
    rig_write("x/run", 1);
    rig_write("y/run", 1);
    rig_tick();
}

START_TEST(an_actuator_publishes_its_state_before_the_update)
{
    rig_start_axes(OFFLINE, "{name: x, actuator: {fin_act_0: 0.1, fin_act_vel: 0.5}}");
    rig_write(DEMAND, 9);
    rig_tick();
    ck_assert(rig.actuator->position == 0.1 && rig.actuator->velocity == 0.5);
    assert_warns(DEFLECTION_LIMIT);
    rig_tick();
    assert_near(rig.actuator->position, 0.1005, 1e-7);
    assert_near(rig.actuator->acceleration, (rig.actuator->velocity - 0.5) / 1e-3, 1e-12);
}
END_TEST

START_TEST(an_actuator_with_its_own_sampling_time_holds_between_samples)
{
    rig_start(OFFLINE, "{version: 1, period: 5ms, axes: [{name: x, actuator: {wn_fin: 30}}]}");
    rig_write(DEMAND, 0.2);
    rig_run(11);
    struct pva expected = *rig.actuator;
    rig_start_axes(OFFLINE, "{name: x, actuator: {wn_fin: 30, samplingTime: 5ms}}");
    rig_write(DEMAND, 0.2);
    rig_run(51);
    ck_assert_mem_eq(rig.actuator, &expected, sizeof expected);
    assert_exactly(rig_run(4).actuator.position_step, 0);
}
END_TEST

START_TEST(a_demand_that_nobody_wrote_holds_the_actuator)
{
    rig_start_axes(AS_DAEMON, "{name: x, actuator: {initialPosition: 0.2}}");
    rig_write("x/run", 1);
    assert_exactly(rig_run(500).actuator.position.min, 0.2);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(actuators_start_at_their_connected_demand_in_any_order)
{
    rig_start_axes(OFFLINE,
                   "{name: x, actuator: {}, connect: {actuator/demand: y/actuator/position}},"
                   "{name: y, actuator: {}, connect: {actuator/demand: z/actuator/position}},"
                   "{name: z, actuator: {initialPosition: 0.3}}");
    rig_tick();
    assert_exactly(rig.actuator->position, 0.3);
}
END_TEST

START_TEST(a_connection_from_a_later_block_is_a_tick_old)
{
    rig_start_axes(OFFLINE,
                   PLAIN("early", DRIVEN_BY("x")) PLAIN("x", "") PLAIN("late", DRIVEN_BY("x")));
    rig_write(FORCE, 8);
    for (int tick = 0; tick < 20; tick++) {
        double before = rig_read("late/admittance/outputPVA/position");
        rig_tick();
        assert_exactly(rig_read("late/admittance/measuredTorque"),
                       rig_read("x/admittance/outputTorque"));
        assert_exactly(rig_read("early/admittance/outputPVA/position"), before);
    }
    rig_run(3000);
    assert_near(rig_read("late/admittance/outputPVA/velocity"), 0.1, 1e-12);
}
END_TEST

START_TEST(an_axis_waits_for_what_it_is_connected_to_and_stops_when_that_faults)
{
    rig_start_axes(AS_DAEMON, PLAIN("x", DRIVEN_BY("y")) PLAIN("y", DRIVEN_BY("z")) PLAIN("z", ""));
    run_all();
    assert_exactly(rig.axis->state, STATE_WAITING);
    assert_warns(SOURCE_SILENT);
    rig_write("z/run", 1);
    ck_assert_int_eq(rig_run_until(STATE_RUNNING), 1);

    rig_write("z/admittance/measuredTorque", 8);
    rig.silent = BIT(2);
    ck_assert_int_eq(rig_run_until(STATE_STOPPING), 251);
    assert_exactly(rig.axis->fault, FAULT_OTHER_UNIT);
    assert_exactly(rig.axis->fault_detail, 2);
    rig.silent = 0;
    rig_run(200);

    rig_command("x/clearFault");
    ck_assert_int_eq(rig.engine->units[0].refusals[1], REFUSAL_OTHER_UNIT);
    for (int axis = 0; axis < 3; axis++)
        rig.frame.units[axis].commands = BIT(COMMAND_CLEAR_FAULT);
    rig_tick();
    assert_exactly(rig.axis->state, STATE_IDLE);
}
END_TEST

START_TEST(a_fault_does_not_travel_against_a_connection)
{
    rig_start_axes(AS_DAEMON, PLAIN("x", "") PLAIN("y", DRIVEN_BY("x")));
    run_all();
    rig.silent = BIT(1);
    rig_run(500);
    assert_exactly(rig_read("y/fault"), FAULT_STALE_INPUT);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(the_loaded_spring_of_an_idle_axis_does_not_drive_the_next)
{
    rig_start_axes(AS_DAEMON,
                   "{name: x, startPosition: 0, admittance: {<<: *plain, "
                   "stiffnessLookup: 400}}, " PLAIN("y", "source: none, " DRIVEN_BY("x")));
    rig_write("x/run", 1);
    rig_write(SPRING, 1);
    rig_push(8, 2000);
    assert_near(rig_read("y/admittance/outputPVA/velocity"), 0.1, 1e-6);
    rig_write("x/run", 0);
    rig_run(2000);
    assert_near(rig_read("y/admittance/outputPVA/velocity"), 0, 1e-12);
}
END_TEST

START_TEST(a_circle_starts_together_and_clears_together)
{
    rig_start_axes(AS_DAEMON, PLAIN("x", DRIVEN_BY("y")) PLAIN("y", DRIVEN_BY("x")));
    rig_write("x/run", 1);
    rig_run(10);
    assert_exactly(rig.axis->valid, 0);
    run_all();
    assert_exactly(rig.axis->running + rig_read("y/running"), 2);
    rig.frame.units[1].events = EVENT_HALF_WRITTEN;
    rig_run_until(STATE_FAULTED);
    rig_command("x/clearFault");
    assert_exactly(rig.axis->fault + rig_read("y/fault"), 0);
}
END_TEST

START_TEST(a_group_stops_in_one_tick_and_clears_once_every_cause_is_gone)
{
    rig_start_axes(AS_DAEMON, PLAIN("x", "supervision: {group: arm}")
                                  PLAIN("y", "supervision: {group: arm, maxForce: 50}")
                                      PLAIN("z", "supervision: {group: other}"));
    rig_write("z/run", 1);
    run_all();
    rig_push(8, 100);
    rig_write("y/admittance/measuredTorque", 60);
    ck_assert_int_eq(rig_run_until(STATE_STOPPING), 1);
    rig_run_until(STATE_FAULTED);
    assert_exactly(rig.axis->fault, FAULT_OTHER_UNIT);
    assert_exactly(rig_read("z/state"), STATE_RUNNING);

    rig_command("x/clearFault");
    assert_exactly(rig.axis->state, STATE_FAULTED);
    rig_write("y/admittance/measuredTorque", 0);
    rig_command("x/clearFault");
    assert_exactly(rig.axis->fault + rig_read("y/fault"), 0);
}
END_TEST

START_TEST(a_follower_on_another_axis_stops_though_its_leader_runs_on)
{
    rig_start_axes(AS_DAEMON, PLAIN("x", "") "{name: y, " FOLLOWER "}");
    run_all();
    rig_push(8, 1000);
    assert_near(rig_read("y/actuator/velocity"), 0.1, 1e-3);
    rig_write("y/run", 0);
    rig_run(100);
    assert_exactly(rig_read("y/state"), STATE_IDLE);
    assert_exactly(rig_read("y/actuator/velocity"), 0);
}
END_TEST

START_TEST(sixty_four_axes_make_one_chain)
{
    struct buffer axes = {0};
    buffer_printf(&axes, PLAIN("a0", ""));
    for (int i = 1; i < MAX_AXES; i++)
        buffer_printf(&axes, PLAIN("a%d", ACTUATOR ", " DRIVEN_BY("a%d")), i, i - 1);
    rig_start_axes(OFFLINE, "%s", axes.data);
    buffer_free(&axes);
    rig_push(8, 8000);
    assert_near(rig_read("a63/admittance/outputPVA/velocity"), 0.1, 1e-9);
    rig.frame.units[0].events = EVENT_HALF_WRITTEN;
    rig_run(101);
    ck_assert(engine_is_at_rest(rig.engine));
    assert_exactly(rig_read("a63/fault"), FAULT_OTHER_UNIT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_actuator_publishes_its_state_before_the_update);
    tcase_add_test(tests, an_actuator_with_its_own_sampling_time_holds_between_samples);
    tcase_add_test(tests, a_demand_that_nobody_wrote_holds_the_actuator);
    tcase_add_test(tests, actuators_start_at_their_connected_demand_in_any_order);
    tcase_add_test(tests, a_connection_from_a_later_block_is_a_tick_old);
    tcase_add_test(tests, an_axis_waits_for_what_it_is_connected_to_and_stops_when_that_faults);
    tcase_add_test(tests, a_fault_does_not_travel_against_a_connection);
    tcase_add_test(tests, the_loaded_spring_of_an_idle_axis_does_not_drive_the_next);
    tcase_add_test(tests, a_circle_starts_together_and_clears_together);
    tcase_add_test(tests, a_group_stops_in_one_tick_and_clears_once_every_cause_is_gone);
    tcase_add_test(tests, a_follower_on_another_axis_stops_though_its_leader_runs_on);
    tcase_add_test(tests, sixty_four_axes_make_one_chain);
}
