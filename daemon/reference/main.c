/* Prints the reference documentation from the descriptors, for `make docs`. It is not installed. */
#include <stdio.h>
#include <string.h>

#include "config/kinds.h"
#include "reference/key_reference.h"
#include "schema/warning.h"

static const char introduction[] =
    "# Reference\n\n"
    "<!-- `make docs` writes this page from the descriptor rows in daemon/. Edit those. -->\n\n"
    "[Keys](#keys) · [Signals](#signals) · [States](#states) · "
    "[Faults](#faults) · [Warnings](#warnings)\n\n"
    "Units are those of a linear axis. For a rotary one read rad for m, N m for N and kg m² for "
    "kg.\n\n"
    "## Keys\n\n"
    "- A *duration* is written as `250ms`, `50us` or `1s`; a bare number is seconds.\n"
    "- A *name* has letters, digits, `_` and `-`. *Numbers* and *texts* are YAML lists.\n"
    "- A key that takes arithmetic may be written as in `20*pi/180`.\n"
    "- A key marked *restart* cannot change while the daemon runs. The others take effect on a "
    "reload or `admitctl set`.\n"
    "- In a path, a unit's name stands for `axes` or `arms`: `x/admittance/massLookup/y`.\n";

static void print_signal(const struct signal_entry *entry)
{
    static const char *const types[] = {
        [SIGNAL_NUMBER] = "float32", [SIGNAL_FLAG] = "flag",  [SIGNAL_COMMAND] = "rising edge",
        [SIGNAL_U16] = "uint16",     [SIGNAL_U32] = "uint32",
    };
    const struct signal *row = entry->row;
    printf("| `%s` | %s | ", entry->path, row->unit ? row->unit : "");
    if (row->flags & IN_MAP) {
        printf("%d", entry->register_offset);
        if (row->kind == SIGNAL_FLAG || row->kind == SIGNAL_COMMAND)
            printf(", bit %d", row->bit);
    }
    printf(" | %s | %s%s |\n", types[row->kind], row->help, row->flags & HELD ? ". Held" : "");
}

static void print_signals(const char *title, const struct unit_kind *kind, int first, int end)
{
    printf("\n### %s of %s\n\n| path | unit | offset | type | meaning |\n|---|---|---|---|---|\n",
           title, kind->list.key);
    const struct signal_entry *entries = kind->signals->at;
    for (int slot = first; slot < end; slot++) {
        /* Of a row that repeats, as for each joint, the first two show the pattern. */
        int earlier = 0;
        for (int other = first; other < slot; other++)
            earlier += entries[other].row == entries[slot].row;
        if (earlier < 2)
            print_signal(&entries[slot]);
    }
}

static void print_all_signals(void)
{
    puts("\n## Signals\n\nA path follows its unit's name, as in `x/run`. A *held* input keeps its "
         "last value while the\nunit is not running. A signal with no offset reaches Modbus only "
         "through `modbus/registers`.");
    for (const struct kind_row *row = unit_kinds; row->kind; row++) {
        const struct unit_kind *kind = row->kind;
        printf("\nThe registers of %s n, counted from 0, are at %d + %d·n + offset.\n", kind->name,
               kind->first_register, kind->register_count);
        print_signals("Inputs", kind, 0, kind->signals->input_count);
        print_signals("Outputs", kind, kind->signals->input_count, kind->signals->count);
    }
}

static void print_codes(const char *title, const char *signal, const char *const *names, int count)
{
    printf("\n## %s\n\nThe values of `%s`.\n\n| code | name |\n|---|---|\n", title, signal);
    for (int code = 0; code < count; code++)
        printf("| %d | %s |\n", code, names[code]);
}

static void print_markdown(void)
{
    fputs(introduction, stdout);
    key_reference_print_markdown();
    print_all_signals();
    print_codes("States", "state", state_names, STATE_COUNT);
    print_codes("Faults", "fault", fault_names, FAULT_COUNT);
    puts("\n## Warnings\n\nThe bits of `warnings`, and from 32 on those of `moreWarnings`.\n\n| "
         "bit | name | meaning |\n|---|---|---|");
    for (int bit = 0; bit < WARNING_COUNT; bit++)
        printf("| %d | `%s` | %s |\n", bit, warning_texts[bit].name, warning_texts[bit].words);
}

int main(int count, char **words)
{
    if (count == 2 && strcmp(words[1], "markdown") == 0) {
        print_markdown();
    } else if (count == 2 && strcmp(words[1], "roff") == 0) {
        key_reference_print_roff();
    } else {
        fputs("Usage: reference markdown|roff\n", stderr);
        return 2;
    }
    return fflush(stdout) != 0 || ferror(stdout);
}
