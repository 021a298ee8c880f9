/* The page's files, which are part of the program. No path in a request reaches the disk. */
#pragma once

struct asset {
    const char *type;
    const char *text; /* NULL if there is no such file */
};

struct asset asset_at(const char *path);
