/* One axis's states, watchdog, controlled stop, commands, faults and restart. */
#include "config/explain.h"
#include "engine/held.h"
#include "support/rig.h"

const char suite_name[] = "supervision";

static void assert_fault(enum fault fault, const char *words)
{
    assert_exactly(rig.axis->fault, fault);
    assert_exactly(rig.axis->faulted, 1);
    struct buffer text = {0};
    explain_fault(rig.config, 0, fault, rig.axis->fault_detail, &text);
    ck_assert_msg(strstr(text.data, words), "%s", text.data);
    buffer_free(&text);
}

static void assert_dropped(const char *command, enum refusal why)
{
    rig_command(command);
    int index = signal_slot(&axis_signal_table, command + 2) - SLOT(in.unit.reset);
    ck_assert_int_eq(rig.engine->units[0].refusals[index], why);
    assert_warns(COMMAND_DROPPED);
}

static void stop_axis(void)
{
    rig_write("x/run", 0);
    rig_run_until(STATE_IDLE);
}

START_TEST(an_axis_goes_through_every_state)
{
    rig_start_axis(AS_DAEMON, "startPosition: 0.2, supervision: {maxForce: 50}", "");
    rig_push(8, 10);
    assert_exactly(rig.axis->state + rig.axis->valid + rig.axis->running, 0);
    rig_write("x/run", 1);
    ck_assert_int_eq(rig_run_until(STATE_RUNNING), 1);
    assert_near(rig.setpoint->position, 0.2, 1e-5);
    assert_exactly(rig.axis->valid + rig.axis->running, 2);
    rig_run(1000);

    stop_axis();
    assert_exactly(rig_run(100).setpoint.position_step, 0);
    rig_write("x/run", 1);
    ck_assert(rig_run(1).setpoint.position_step < 2e-6);
    assert_exactly(rig.axis->state, STATE_RUNNING);

    rig_push(51, 1);
    assert_exactly(rig.axis->state, STATE_STOPPING);
    rig_run_until(STATE_FAULTED);
    assert_exactly(rig_push(8, 100).setpoint.position_step, 0);
    assert_exactly(rig.axis->valid, 1);
    rig_command("x/clearFault");
    assert_exactly(rig.axis->state, STATE_IDLE);
    ck_assert_int_eq(rig_run_until(STATE_RUNNING), 1);
}
END_TEST

START_TEST(a_written_reference_wins_over_start_position_and_a_bad_one_is_waited_for)
{
    rig_start_axis(AS_DAEMON, "startPosition: 0.2", "");
    rig_write(REFERENCE, NAN);
    rig_write(OFFSET, 0.05);
    rig_write("x/run", 1);
    rig_run(10);
    assert_exactly(rig.axis->valid, 0);
    assert_warns(NO_START_POSITION);
    rig_write(REFERENCE, -0.3);
    struct range position = rig_run(100).setpoint.position;
    ck_assert(position.min == -0.3 && position.max == -0.3);
}
END_TEST

START_TEST(with_no_source_run_is_always_set)
{
    rig_start_axis(AS_DAEMON, "source: none, startPosition: 0", "");
    rig.silent = 1;
    rig_run(1000);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(a_stop_is_a_straight_ramp_to_exactly_zero_whatever_the_inputs)
{
    rig_start_running("stopTime: 40ms, " ACTUATOR, "");
    rig_write(JOG, 0.05);
    rig_push(8, 2000);
    rig_write(DEMAND, 1);
    rig_run(200);
    struct pva setpoint = *rig.setpoint, actuator = *rig.actuator;
    rig_write("x/run", 0);
    rig_write(FORCE, 1000);
    rig_write(JOG, -3);
    rig_write(OFFSET, 1);
    rig_write(DEMAND, -1);
    for (int tick = 1; tick <= 40; tick++) {
        rig_tick();
        assert_near(rig.setpoint->velocity, setpoint.velocity * (1 - tick / 40.0), 1e-14);
        assert_near(rig.actuator->velocity, actuator.velocity * (1 - tick / 40.0), 1e-14);
        assert_exactly(rig.axis->state, tick < 40 ? STATE_STOPPING : STATE_IDLE);
    }
    ck_assert(rig.setpoint->velocity == 0 && rig.actuator->velocity == 0);
    assert_near(rig.setpoint->position, setpoint.position + 0.15 * 0.02, 1e-12);
    assert_near(rig.actuator->position, actuator.position + 1 * 0.02, 1e-9);
}
END_TEST

START_TEST(an_acceleration_limit_lengthens_a_stop)
{
    rig_start_running("", "velocityIntegrator: {outputMin: -1, outputMax: 0.1, inputMin: -0.25}");
    rig_push(20, 1000);
    rig_write("x/run", 0);
    ck_assert_int_eq(rig_run_until(STATE_IDLE), 400);
}
END_TEST

START_TEST(a_stop_never_speeds_up_when_jog_and_push_have_cancelled)
{
    rig_start_running("", SPEED_LIMIT);
    rig_write(JOG, -0.2);
    rig_push(16, 2000);
    rig_write("x/run", 0);
    rig_tick();
    ck_assert(rig_set("x/admittance/velocityIntegrator/outputMin", "-0.01"));
    ck_assert(rig_run(200).setpoint.position_step < 1e-12);
}
END_TEST

START_TEST(a_stop_slows_an_offset_that_is_on_its_way)
{
    rig_start_running("", SPEED_LIMIT);
    rig_write(OFFSET, 1);
    rig_run(100);
    stop_axis();
    assert_near(rig.setpoint->position, 0.025 + 0.25 * 0.05, 2e-4);
    assert_exactly(rig_run(100).setpoint.position_step, 0);
}
END_TEST

START_TEST(a_follower_arrives_where_its_setpoint_stopped)
{
    rig_start_running("stopTime: 200ms, " FOLLOWER, "");
    rig_push(8, 1000);
    stop_axis();
    assert_near(rig.actuator->position, rig.setpoint->position, 2e-8);
    assert_exactly(rig.actuator->velocity, 0);
}
END_TEST

START_TEST(a_follower_that_cannot_arrive_ramps_down)
{
    rig_start_running(FOLLOWER, "");
    rig_push(800, 100);
    rig_write("x/run", 0);
    ck_assert_int_le(rig_run_until(STATE_IDLE), 300);
    ck_assert(rig.actuator->position < 0.5 && rig.actuator->velocity == 0);
}
END_TEST

START_TEST(the_watchdog_wants_a_heartbeat_or_in_write_mode_any_write)
{
    rig_start_running(_i ? "watchdog: {mode: write}" : "", "");
    rig.silent = 1;
    for (int tick = 1; tick <= 300; tick++) {
        rig_push(5, 1);
        REQUIRE(rig.axis->faulted == (!_i && tick > 250), "tick %d", tick);
    }
    assert_near(rig.axis->input_age, _i ? 0 : 0.3, 1e-9);
    rig_run(251);
    assert_fault(FAULT_STALE_INPUT, "modbus client");
}
END_TEST

START_TEST(a_write_whose_force_is_no_number_feeds_no_watchdog)
{
    rig_start_running(_i ? "watchdog: {mode: write}" : "", "");
    rig_push(NAN, 251);
    assert_fault(FAULT_STALE_INPUT, "watchdog");
}
END_TEST

START_TEST(a_timeout_of_zero_is_off)
{
    rig_start_running("watchdog: {timeout: 0}", "");
    rig.silent = 1;
    rig_run(5000);
    assert_exactly(rig.axis->state, STATE_RUNNING);
}
END_TEST

START_TEST(each_source_is_aged_by_itself)
{
    rig_start(AS_DAEMON,
              "{version: 1, period: 1ms, modbus: {}, sharedMemory: {enable: true}, axes: "
              "[{name: x, source: modbus, connect: {actuator/demand: shm}, " ACTUATOR "}]}");
    rig_write("x/run", 1);
    rig_run(10);
    assert_warns(SOURCE_SILENT);
    rig.frame.units[0].fed |= BIT(SOURCE_SHM);
    engine_step(rig.engine, &rig.frame);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    rig_run(251);
    assert_fault(FAULT_STALE_INPUT, "shm client");
}
END_TEST

START_TEST(a_shared_memory_writer_that_has_gone_is_a_fault_at_once)
{
    rig_start(AS_DAEMON, "{version: 1, period: 1ms, sharedMemory: {enable: true}, axes: "
                         "[{name: x, " ACTUATOR "}]}");
    rig_write("x/run", 1);
    rig_run(10);
    rig.frame.units[0].events = EVENT_WRITER_GONE;
    rig_tick();
    assert_fault(FAULT_STALE_INPUT, "shm client");
}
END_TEST

START_TEST(an_idle_axis_whose_source_is_silent_faults_only_when_told_to_run)
{
    rig_start_running("", "");
    stop_axis();
    rig_push(NAN, 1000);
    assert_exactly(rig.axis->state, STATE_IDLE);
    rig_write("x/run", 1);
    rig_tick();
    assert_exactly(rig.axis->state, STATE_FAULTED);
}
END_TEST

START_TEST(half_a_value_left_alone_is_fault_1)
{
    rig_start_running("", "");
    rig.frame.units[0].events = EVENT_HALF_WRITTEN;
    rig_tick();
    assert_fault(FAULT_STALE_INPUT, "other half");
}
END_TEST

START_TEST(a_late_wake_up_is_fault_2_and_the_first_fault_stays)
{
    rig_start_running("supervision: {maxForce: 50}", "");
    rig.frame.lateness = 0.1;
    rig_tick();
    assert_exactly(rig.axis->fault, 0);
    rig.frame.lateness = 0.101;
    rig_tick();
    rig.silent = 1;
    rig_push(100, 1000);
    assert_fault(FAULT_OVERRUN, "101 ms late");
}
END_TEST

START_TEST(a_force_over_range_is_fault_4_and_moves_nothing)
{
    rig_start_running("supervision: {maxForce: 50}, sensor: {scale: 2, lowPassOmega: 1}", "");
    assert_exactly(rig_push(-26, 10).setpoint.position_step, 0);
    assert_fault(FAULT_FORCE, "-52");
    assert_dropped("x/clearFault", REFUSAL_CAUSE_REMAINS);
    /* It was dropped, not queued. */
    rig_push(0, 2000);
    assert_exactly(rig.axis->state, STATE_FAULTED);
    assert_exactly(rig.axis->warnings, 0);
}
END_TEST

START_TEST(an_unusable_reading_does_not_slip_past_its_supervision)
{
    rig_start_running("supervision: {maxForce: 50, maxFollowingError: 0.01}", "");
    rig_write("x/admittance/referencePVA/position", _i ? NAN : 0);
    rig_push(_i ? 8 : 1e38, 500);
    assert_exactly(rig.axis->fault, _i ? FAULT_FOLLOWING_ERROR : FAULT_FORCE);
}
END_TEST

START_TEST(a_following_error_is_fault_5_until_a_reset)
{
    rig_start_running("supervision: {maxFollowingError: 0.01}", "");
    rig_write(FORCE, 8);
    rig_run_until(STATE_STOPPING);
    assert_fault(FAULT_FOLLOWING_ERROR, "0.010");
    rig_run_until(STATE_FAULTED);
    assert_dropped("x/clearFault", REFUSAL_CAUSE_REMAINS);
    rig_command("x/reset");
    assert_exactly(rig.axis->state, STATE_FAULTED);
    rig_command("x/clearFault");
    assert_exactly(rig.axis->state, STATE_IDLE);
}
END_TEST

START_TEST(quick_sustained_swinging_is_fault_6_but_slow_or_dying_swinging_is_not)
{
    static const struct {
        double hertz, fading;
        enum fault fault;
    } cases[] = {{6, 0, FAULT_OSCILLATION}, {0.5, 0, FAULT_NONE}, {6, 1.5, FAULT_NONE}};
    rig_start_running("supervision: {oscillation: true}", "");
    for (int tick = 0; tick < 20000; tick++)
        rig_push(8 * exp(-cases[_i].fading * tick * 1e-3) *
                     sin(2 * M_PI * cases[_i].hertz * tick * 1e-3),
                 1);
    assert_exactly(rig.axis->fault, cases[_i].fault);
}
END_TEST

START_TEST(shutdown_is_fault_8_and_ends_at_rest_for_good)
{
    rig_start_running("", "");
    rig_push(8, 500);
    rig.frame.shutdown = 1;
    rig_tick();
    ck_assert(!engine_is_at_rest(rig.engine));
    assert_dropped("x/clearFault", REFUSAL_CAUSE_REMAINS);
    rig_run(98);
    ck_assert(engine_is_at_rest(rig.engine));
    assert_fault(FAULT_SHUTDOWN, "stopping");
}
END_TEST

START_TEST(a_setpoint_that_runs_off_the_scale_is_fault_9)
{
    rig_start_running("", "massLookup: 1e-5, dampingLookup: 0");
    assert_exactly(rig_push(1e9, 200).setpoint.position_step, 0);
    assert_fault(FAULT_NUMERIC, "1e9");
    assert_exactly(rig.axis->state, STATE_FAULTED);
}
END_TEST

START_TEST(a_restored_axis_holds_still_with_fault_3_and_keeps_its_spring_and_tare)
{
    rig_start_running(FOLLOWER, "stiffnessLookup: 400");
    rig_write(FORCE, 3);
    rig_write(DISABLE, 1);
    rig_command("x/tare");
    rig_run(100);
    rig_write(DISABLE, 0);
    rig_write(SPRING, 1);
    rig_push(11, 3000);
    struct held_unit held = {0};
    unit_hold(&rig.engine->units[0], (double *)&held);
    assert_near(held.own[0], 0.02, 1e-9);

    rig_start_axis(AS_DAEMON, FOLLOWER, "stiffnessLookup: 400");
    ck_assert_ptr_null(unit_restore(&rig.engine->units[0], &held));
    rig_write("x/run", 1);
    rig_write(SPRING, 1);
    rig_write(OFFSET, 0.5);
    struct extremes seen = rig_push(11, 500);
    assert_exactly(seen.setpoint.position_step + seen.actuator.position_step, 0);
    assert_exactly(rig.setpoint->position, held.own[0]);
    assert_fault(FAULT_RESTARTED, "held");

    rig_command("x/clearFault");
    ck_assert(rig_run(500).actuator.position_step < 1e-9);
    assert_exactly(rig.axis->state, STATE_RUNNING);
    ck_assert_ptr_nonnull(
        unit_restore(&rig.engine->units[0], &(struct held_unit){.own = {0, NAN}}));
}
END_TEST

START_TEST(symptom_drift_is_ended_by_reset_which_takes_the_offset_and_follower_along)
{
    rig_start_running(FOLLOWER, "stiffnessLookup: 400");
    rig_write(SPRING, 1);
    rig_write(OFFSET, 0.05);
    rig_run(500);
    stop_axis();
    rig_write(REFERENCE, 0.3);
    rig_command("x/reset");
    assert_exactly(rig.axis->state, STATE_IDLE);
    ck_assert(rig.setpoint->position == 0.3 && rig.actuator->position == 0.3);
    rig_write("x/run", 1);
    struct extremes seen = rig_run(500);
    assert_exactly(seen.setpoint.position_step + seen.actuator.position_step, 0);

    assert_exactly(rig.model->spring_connected, 0);
    rig_write(SPRING, 0);
    rig_tick();
    rig_write(SPRING, 1);
    rig_tick();
    assert_exactly(rig.model->spring_connected, 1);
}
END_TEST

START_TEST(a_reset_in_the_tick_that_resumes_motion_applies)
{
    rig_start_running("", "");
    rig_write(_i ? DISABLE : "x/run", _i);
    rig_run(10);
    rig_write(REFERENCE, 0.3);
    rig_write(_i ? DISABLE : "x/run", !_i);
    rig_command("x/reset");
    assert_exactly(rig.setpoint->position, 0.3);
    assert_dropped("x/reset", REFUSAL_MAY_BE_MOVING);
}
END_TEST

START_TEST(a_command_that_does_not_apply_is_dropped_with_its_reason)
{
    rig_start_axis(AS_DAEMON, "startPosition: 0.2", "");
    assert_dropped("x/reset", REFUSAL_NOT_STARTED);
    rig_write("x/run", 1);
    rig_push(8, 100);
    assert_dropped("x/reset", REFUSAL_MAY_BE_MOVING);
    assert_dropped("x/clearFault", REFUSAL_NO_FAULT);
    rig.frame.lateness = 1;
    assert_dropped("x/clearFault", REFUSAL_STILL_STOPPING);
    rig_run_until(STATE_FAULTED);
    assert_dropped("x/reset", REFUSAL_NO_REFERENCE);
    ck_assert(rig.setpoint->position > 0.2);

    rig_start_axes(AS_DAEMON, "{name: x, " ACTUATOR "}");
    assert_dropped("x/tare", REFUSAL_NO_ADMITTANCE);
}
END_TEST

START_TEST(commands_act_on_edges_even_those_shorter_than_a_tick)
{
    struct input_port port;
    port_init(&port, &axis_signal_table);
    struct port_counts before = port.counts;
    double high[AXIS_INPUT_COUNT] = {[SLOT(in.unit.reset)] = 1, [SLOT(in.unit.tare)] = 1},
           low[AXIS_INPUT_COUNT] = {0};
    uint32_t both = BIT(SLOT(in.unit.reset)) | BIT(SLOT(in.unit.tare));

    port_write(&port, &axis_signal_table, high, both, BIT(SLOT(in.admittance.measured_torque)));
    port_write(&port, &axis_signal_table, high, both, BIT(SLOT(in.admittance.measured_torque)));
    ck_assert_uint_eq(port_commands(&port.counts, &before), 0);
    port_write(&port, &axis_signal_table, low, BIT(SLOT(in.unit.tare)),
               BIT(SLOT(in.admittance.measured_torque)));
    port_write(&port, &axis_signal_table, high, both, BIT(SLOT(in.admittance.measured_torque)));
    port_write(&port, &axis_signal_table, low, both, BIT(SLOT(in.admittance.measured_torque)));
    ck_assert_uint_eq(port_commands(&port.counts, &before), BIT(COMMAND_TARE));

    before = port.counts;
    high[SLOT(in.unit.tare)] = NAN;
    port_write(&port, &axis_signal_table, high, both, BIT(SLOT(in.admittance.measured_torque)));
    ck_assert_uint_eq(port_commands(&port.counts, &before), BIT(COMMAND_RESET));
}
END_TEST

START_TEST(tracking_keeps_to_the_velocity_limit_and_enables_once_it_has_caught_up)
{
    rig_start_running("supervision: {trackReference: true}", SPEED_LIMIT);
    rig_write(DISABLE, 1);
    rig_write(REFERENCE, 0.1);
    rig_run(10);
    rig_write(DISABLE, 0);
    assert_near(rig_push(8, 380).setpoint.position_step, 0.25e-3, 1e-15);
    assert_exactly(rig.model->enabled, 0);
    rig_push(0, 20);
    assert_exactly(rig.model->enabled, 1);
    assert_exactly(rig.setpoint->position, 0.1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_watchdog_wants_a_heartbeat_or_in_write_mode_any_write, 0, 2);
    tcase_add_loop_test(tests, a_write_whose_force_is_no_number_feeds_no_watchdog, 0, 2);
    tcase_add_loop_test(
        tests, quick_sustained_swinging_is_fault_6_but_slow_or_dying_swinging_is_not, 0, 3);
    tcase_add_loop_test(tests, a_reset_in_the_tick_that_resumes_motion_applies, 0, 2);
    tcase_add_test(tests, an_axis_goes_through_every_state);
    tcase_add_test(tests, a_written_reference_wins_over_start_position_and_a_bad_one_is_waited_for);
    tcase_add_test(tests, with_no_source_run_is_always_set);
    tcase_add_test(tests, a_stop_is_a_straight_ramp_to_exactly_zero_whatever_the_inputs);
    tcase_add_test(tests, an_acceleration_limit_lengthens_a_stop);
    tcase_add_test(tests, a_stop_never_speeds_up_when_jog_and_push_have_cancelled);
    tcase_add_test(tests, a_stop_slows_an_offset_that_is_on_its_way);
    tcase_add_test(tests, a_follower_arrives_where_its_setpoint_stopped);
    tcase_add_test(tests, a_follower_that_cannot_arrive_ramps_down);
    tcase_add_test(tests, a_timeout_of_zero_is_off);
    tcase_add_test(tests, each_source_is_aged_by_itself);
    tcase_add_test(tests, a_shared_memory_writer_that_has_gone_is_a_fault_at_once);
    tcase_add_test(tests, an_idle_axis_whose_source_is_silent_faults_only_when_told_to_run);
    tcase_add_test(tests, half_a_value_left_alone_is_fault_1);
    tcase_add_test(tests, a_late_wake_up_is_fault_2_and_the_first_fault_stays);
    tcase_add_test(tests, a_force_over_range_is_fault_4_and_moves_nothing);
    tcase_add_loop_test(tests, an_unusable_reading_does_not_slip_past_its_supervision, 0, 2);
    tcase_add_test(tests, a_following_error_is_fault_5_until_a_reset);
    tcase_add_test(tests, shutdown_is_fault_8_and_ends_at_rest_for_good);
    tcase_add_test(tests, a_setpoint_that_runs_off_the_scale_is_fault_9);
    tcase_add_test(tests, a_restored_axis_holds_still_with_fault_3_and_keeps_its_spring_and_tare);
    tcase_add_test(tests,
                   symptom_drift_is_ended_by_reset_which_takes_the_offset_and_follower_along);
    tcase_add_test(tests, a_command_that_does_not_apply_is_dropped_with_its_reason);
    tcase_add_test(tests, commands_act_on_edges_even_those_shorter_than_a_tick);
    tcase_add_test(tests, tracking_keeps_to_the_velocity_limit_and_enables_once_it_has_caught_up);
}
