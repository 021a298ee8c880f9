#include "schema/nearest.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_COMPARED 128

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Levenshtein's distance, blind to letter case. */
static int edit_distance(const char *from, const char *to)
{
    int length = (int)strnlen(to, LONGEST_COMPARED);
    int row[LONGEST_COMPARED + 1] = {0};
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; from[i] && i < LONGEST_COMPARED; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int differs = tolower((unsigned char)from[i]) != tolower((unsigned char)to[j - 1]);
            int best = least(diagonal + differs, least(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

struct nearest nearest_to(const char *typed)
{
    return (struct nearest){.typed = typed, .distance = INT_MAX};
}

void nearest_offer(struct nearest *nearest, const char *word)
{
    /* A word cut short ("mass" for "massLookup") is nearer than its edits say. */
    int edits = edit_distance(nearest->typed, word);
    int distance =
        strlen(nearest->typed) >= 3 && strcasestr(word, nearest->typed) ? edits : 8 * edits;
    if (distance < nearest->distance) {
        nearest->distance = distance;
        snprintf(nearest->word, sizeof nearest->word, "%s", word);
    }
}
