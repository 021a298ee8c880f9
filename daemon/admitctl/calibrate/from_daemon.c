#include "admitctl/calibrate/from_daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "admitctl/calibrate/rest.h"
#include "admitctl/progress.h"
#include "base/clock.h"
#include "config/paths.h"
#include "model/arm/arm.h"
#include "schema/warning.h"
#include "transport/control/protocol.h"

#define POLL_NS (10 * NS_PER_MS)
/* In rad. A pose that is nearer to an earlier one tells nothing new. */
#define LEAST_TILT 0.17
#define MOST_ASKED (MAX_POSE_INPUTS + MAX_JOINTS + 2)
#define BAD_INPUTS (WARNING(BAD_FORCE) | WARNING(BAD_REFERENCE_POSITION))

struct collector {
    const struct calibrated_arm *subject;
    const char *runtime_dir;
    int asked, slots[MOST_ASKED];
    struct signal_path paths[MOST_ASKED];
    struct arm_signals signals;

    struct poses *poses;
    int wanted;
    struct rest_finder finder;
    bool rest_is_kept, is_enough;
    struct progress progress;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    (void)number;
    interrupted = true;
}

static void ask_for(struct collector *collector, int slot)
{
    const struct calibrated_arm *subject = collector->subject;
    collector->slots[collector->asked] = slot;
    collector->paths[collector->asked++] =
        signal_path(subject->config, (struct signal_ref){subject->unit, slot});
}

static int setpoint_slot(const struct arm_model *model, int index)
{
    int stride = sizeof(struct arm_joint_outputs) / sizeof(double);
    return model->chain.count ? ARM_SLOT(out.joints) + index * stride : ARM_SLOT(out.pose) + index;
}

static void choose_signals(struct collector *collector)
{
    const struct arm_model *model = &collector->subject->arm->plan.model;
    FOR_EACH_BIT (slot, pose_inputs(collector->subject))
        ask_for(collector, (int)slot);
    for (int i = 0; i < arm_position_count(model); i++)
        ask_for(collector, setpoint_slot(model, i));
    ask_for(collector, ARM_SLOT(status.valid));
    ask_for(collector, ARM_SLOT(status.warnings));
}

/* The answer is a line of PATH VALUE for each, all from one tick. */
static bool fetch(struct collector *collector, struct error *error)
{
    char *paths[MOST_ASKED];
    for (int i = 0; i < collector->asked; i++)
        paths[i] = collector->paths[i].text;
    struct control_reply reply;
    if (!control_call(collector->runtime_dir, "get", collector->asked, paths, &reply, error))
        return false;
    const char *refusal = buffer_text(&reply.messages);
    bool ok = !reply.refused || FAIL(error, "the daemon does not run this file's arm: %.*s",
                                     (int)strcspn(refusal, "\n"), refusal);
    char *at = reply.data.data;
    for (int i = 0; ok && i < collector->asked; i++) {
        at = at ? strchr(at, ' ') : NULL;
        ok = at || FAIL(error, CONTROL_OTHER_RELEASE);
        if (ok)
            *signal_at(&collector->signals, collector->slots[i]) = strtod(at, &at);
    }
    control_reply_free(&reply);
    return ok;
}

/* Where no client writes the reference, the setpoint stands in for it, as it does in the tick. */
static void fall_back_on_setpoint(struct collector *collector)
{
    slot_mask reference = collector->subject->arm->unit.plan.whereabouts;
    FOR_EACH_BIT (slot, reference)
        if (*signal_at(&collector->signals, (int)slot) != 0)
            return;
    int index = 0;
    FOR_EACH_BIT (slot, collector->signals.status.valid ? reference : 0)
        *signal_at(&collector->signals, (int)slot) = *signal_at(
            &collector->signals, setpoint_slot(&collector->subject->arm->plan.model, index++));
}

static void take_new_pose(struct collector *collector)
{
    struct poses *poses = collector->poses;
    progress_end(&collector->progress);
    collector->rest_is_kept = false;
    for (int i = 0; i < poses->count; i++) {
        if (tilt_between(&poses->at[i], &collector->finder.pose) < LEAST_TILT) {
            fprintf(stderr, "The tool is tilted as in pose %d; tilt it another way.\n", i + 1);
            return;
        }
    }
    collector->rest_is_kept = true;
    poses_add(poses, collector->finder.pose);

    struct payload_fit fit;
    payload_fit(&collector->subject->arm->plan.model, poses->at, poses->count, &fit);
    collector->is_enough = !fit.poses_lacking && poses->count >= collector->wanted;
    fprintf(stderr, "pose %d of %d: ", poses->count,
            (int)greater(collector->wanted, poses->count + fit.poses_lacking));
    if (fit.poses_lacking)
        fprintf(stderr, "so far %s\n", fit.advice);
    else
        fprintf(stderr, "%.3f kg so far, with a residual of %.2g N\n", fit.mass,
                fit.force_residual);
}

static void watch(struct collector *collector, double time)
{
    struct rest_finder *finder = &collector->finder;
    const char *doing = "waiting for the arm to stand, untouched,";
    fall_back_on_setpoint(collector);
    if ((uint64_t)collector->signals.status.warnings & BAD_INPUTS)
        collector->signals.in.measured_wrench = (struct screw){0};
    if (screw_is_zero(&collector->signals.in.measured_wrench))
        doing = "waiting for a good measuredWrench and reference,";

    enum rest_news news =
        rest_watch(finder, &collector->subject->arm->plan.model, time, &collector->signals.in);
    if (news == REST_NEW_POSE)
        take_new_pose(collector);
    else if (news == REST_BETTER_POSE && collector->rest_is_kept)
        collector->poses->at[collector->poses->count - 1] = finder->pose;
    progress_show(&collector->progress, finder->best_blocks ? "move on to the next pose," : doing,
                  time, -1);
}

bool poses_from_daemon(struct poses *poses, const struct calibrated_arm *subject,
                       const char *runtime_dir, int wanted, struct error *error)
{
    struct collector collector = {.subject = subject,
                                  .runtime_dir = runtime_dir,
                                  .poses = poses,
                                  .wanted = wanted,
                                  .progress = progress_begin(false)};
    choose_signals(&collector);
    if (!fetch(&collector, error))
        return false;
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    fprintf(stderr,
            "Move %s to %d poses with the tool tilted in different ways. In each, let it stand\n"
            "untouched until it is counted. Ctrl-C ends early, with the poses so far.\n",
            subject->arm->unit.name, wanted);

    bool answers = true;
    for (int64_t start = clock_now(); answers && !interrupted && !collector.is_enough;) {
        watch(&collector, to_seconds(clock_now() - start));
        sleep_for(POLL_NS);
        answers = fetch(&collector, error);
    }
    progress_end(&collector.progress);
    if (!answers && !interrupted)
        fprintf(stderr, "%s\nGoing on with the poses so far.\n", error->text);
    return true;
}
