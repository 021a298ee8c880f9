#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "admitctl/identify/noise.h"
#include "admitctl/identify/wall_fit.h"
#include "admitctl/progress.h"
#include "base/memory.h"

#define FEWEST_SAMPLES 20
#define DEAD_ZONE_SIGMAS 4
/* Below this agreement, the numbers come with a warning. */
#define GOOD_AGREEMENT 0.96

/* Forces are in N. */
struct findings {
    struct wall_fit fit;
    bool in_contact;
    double period, stiffness, delay, noise, dead_zone, scale;
    struct tone tones[MOST_TONES];
    int tone_count;
};

static struct findings measure(const struct stretch *stretch, const struct wall_fit *fit,
                               bool in_contact, int rows_early)
{
    struct findings found = {*fit, in_contact, stretch->period,
                             .scale = stretch_force_scale(stretch)};
    found.stiffness = fabs(fit->wall.gain) * found.scale;
    found.delay = fmax(fit->wall.lag - rows_early, 0) * stretch->period;

    /* A hard bounce would pass for noise, but so would an encoder's steps times the stiffness. */
    double *rest = allocate(stretch->count, sizeof *rest);
    wall_subtract(stretch, in_contact ? &fit->wall : &(struct wall){0}, rest);
    found.noise = found.scale * fmin(noise_level(rest, stretch->force, stretch->count),
                                     noise_level(stretch->force, stretch->force, stretch->count));
    found.tone_count = noise_tones(rest, stretch->count, stretch->period, found.tones);
    free(rest);

    found.dead_zone = DEAD_ZONE_SIGMAS * found.noise;
    for (int i = 0; i < found.tone_count; i++) {
        found.tones[i].amplitude *= found.scale;
        found.dead_zone += found.tones[i].amplitude;
    }
    return found;
}

/* Of a long trace, the stretch with the strongest contact counts. */
static bool identify(struct stretch_reader *reader, struct findings *best, struct error *error)
{
    const char *file = csv_file_name(reader->log.table);
    struct stretch *stretch = allocate(1, sizeof *stretch);
    struct progress progress = progress_begin(false);
    bool ok = true;
    while (ok && !reader->ended) {
        ok = stretch_read(reader, stretch, error) &&
             (stretch->count >= FEWEST_SAMPLES ||
              FAIL(error, "%s: %d samples of the force are too few to show a contact", file,
                   stretch->count)) &&
             (stretch->period >= 1e-9 ||
              FAIL(error, "%s: most rows share their time; give the rows a second with --rate",
                   file));
        struct wall_fit fit;
        bool in_contact = ok && wall_fit(stretch, &fit);
        if (in_contact ? !best->in_contact || fit.evidence > best->fit.evidence
                       : ok && best->period == 0)
            *best = measure(stretch, &fit, in_contact, reader->rows_early);
        progress_show(&progress, "read", reader->log.time, csv_progress(reader->log.table));
    }
    progress_end(&progress);
    free(stretch);
    return ok &&
           (best->in_contact ||
            FAIL(error,
                 "%s: found no contact: the force does not follow the position clearly, as a "
                 "wall's or a grip's does. Record the axis as it runs briskly into the "
                 "surface under a steady push, and again at another speed. The noise is %.2g N",
                 file, best->noise));
}

static const char *side_name(const struct wall_fit *fit)
{
    return fit->wall.side > 0 ? "above" : "below";
}

static void print_text(const struct findings *found, const char *force, const char *position)
{
    const struct wall_fit *fit = &found->fit;
    printf("contactStiffness  %.*f N/m\n", found->stiffness < 100 ? 2 : 0, found->stiffness);
    printf("delay             %.4g ms\n", 1e3 * found->delay);
    printf("noise             %.2g N\n", found->noise);
    printf("dead zone         %.2g N\n", found->dead_zone);
    if (fit->never_left)
        printf("wall              none: the axis is in contact throughout, as in a grip\n");
    else
        printf("wall              %s %.6g m\n", side_name(fit), fit->wall.face);
    printf("frequencies       %s", found->tone_count ? "" : "none stands out of the noise");
    for (int i = 0; i < found->tone_count; i++)
        printf("%s%.1f Hz (%.2g N)", i ? ", " : "", found->tones[i].frequency,
               found->tones[i].amplitude);
    printf("\nfitted            %s", force);
    if (found->scale != 1)
        printf(" times %.3g", found->scale);
    printf(" to %s\n", position);
    printf("agreement         %.0f%%, from %.3f s to %.3f s\n", 100 * fit->agreement, fit->from,
           fit->to);
}

static void print_json(const struct findings *found, const char *force, const char *position)
{
    const struct wall_fit *fit = &found->fit;
    json_t *tones = json_array();
    for (int i = 0; i < found->tone_count; i++)
        json_array_append_new(tones, json_pack("{sf sf}", "frequency", found->tones[i].frequency,
                                               "amplitude", found->tones[i].amplitude));
    json_t *face = fit->never_left
                       ? NULL
                       : json_pack("{sf ss}", "position", fit->wall.face, "side", side_name(fit));
    json_t *how = json_pack("{so? so? sf sf sf sf sf sf}", "force", json_string(force), "position",
                            json_string(position), "scale", found->scale, "period", found->period,
                            "from", fit->from, "to", fit->to, "agreement", fit->agreement,
                            "delayDoubt", fit->lag_doubt * found->period);
    json_t *all = json_pack("{sf sf sf sf so? so so}", "contactStiffness", found->stiffness,
                            "delay", found->delay, "noise", found->noise, "deadZone",
                            found->dead_zone, "wall", face, "frequencies", tones, "fit", how);
    json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
    putchar('\n');
    json_decref(all);
}

static void report(const struct stretch_reader *reader, const struct findings *found, bool json)
{
    const struct log_file *log = &reader->log;
    (json ? print_json : print_text)(found, log->channels[reader->force].name,
                                     log->channels[reader->position].name);
    if (reader->force_is_filtered)
        fprintf(stderr, "%s: %s, so any filter of the sensor counts as delay, and hides noise\n",
                csv_file_name(log->table),
                reader->is_arm ? "this is the sensedWrench" : "there is no measuredTorque");
    if (found->fit.lag_doubt)
        fprintf(stderr,
                "%s: the delay could be off by %.3g ms; a second touch at another speed, or less "
                "damping, shows it better\n",
                csv_file_name(log->table), 1e3 * found->fit.lag_doubt * found->period);
    if (found->fit.agreement < GOOD_AGREEMENT)
        fprintf(stderr,
                "%s: the fit is loose; a hand that changes its push can pass for a soft "
                "wall, so look at the trace with plot\n",
                csv_file_name(log->table));
}

static enum exit_status run(const struct invocation *call)
{
    if (!log_options_check(call))
        return EXIT_USAGE;
    struct error error;
    struct stretch_reader reader;
    struct findings found = {0};
    bool ok = stretch_reader_open(&reader, call->operands[0], call->operands[1], call, &error) &&
              identify(&reader, &found, &error);
    if (ok)
        report(&reader, &found, option_value(call, "json"));
    log_file_close(&reader.log);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command identify_command = {
    .name = "identify",
    .operands = "TRACE AXIS",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Measure a contact's stiffness, the delay and the noise from a trace",
    .details =
        "The trace shows the axis running into a surface, or bouncing on it or in a grip.\n"
        "For an arm, AXIS is its name and the base axis along which it touches, as in arm/z.\n"
        "In another tool's log, map columns to 'force' (N) and 'position' (m). - reads stdin.",
    .options =
        (const struct command_option[]){
            {"json", 0, NULL, "Print JSON, in SI units"},
            LOG_OPTIONS("NAME"),
            {0},
        },
    .run = run,
};
