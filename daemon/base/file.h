/* Whole files and folders. These block: keep them off the tick and off the Modbus thread. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Appends the file to `content`; refuses one above `limit` bytes. On failure errno is kept. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);

/*
 * Replacing a file so that a kill or a power cut leaves the old or the new one: stage writes and
 * syncs PATH.new, then either commit renames it and syncs the folder, or discard removes it.
 */
bool file_stage(const char *path, const void *bytes, size_t size, struct error *error);
bool file_commit(const char *path, struct error *error);
void file_discard(const char *path);
/* For the caller to free. */
char *file_staged_path(const char *path);

/* Writes everything, through short writes and signals. On failure errno says why. */
bool write_all(int fd, const void *bytes, size_t size);

/* Creates the folder and its missing parents. */
bool folder_create(const char *path, mode_t mode, struct error *error);
/* "folder/name", for the caller to free. */
char *path_join(const char *folder, const char *name);
