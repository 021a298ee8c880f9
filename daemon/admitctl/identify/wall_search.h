/* Rough guesses at a wall, by least squares on the changes over 10 ms. */
#pragma once

#include "admitctl/identify/wall.h"

struct wall_search;

/* The stretch must outlive the search. */
struct wall_search *wall_search_begin(const struct stretch *stretch);
/*
 * The side, face and lag that explain most of what earlier guesses have left: a hand's sudden push
 * can outweigh the wall. False if nothing is left.
 */
bool wall_search_next(struct wall_search *search, struct wall *guess);
void wall_search_end(struct wall_search *search);
