/* Finds the valid word that a mistyped one most likely meant. */
#pragma once

struct nearest {
    const char *typed;
    int distance;
    char word[256]; /* empty until a word has been offered */
};

struct nearest nearest_to(const char *typed);
void nearest_offer(struct nearest *nearest, const char *word);
