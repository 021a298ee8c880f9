/* All that the page can ask for. It and admitctl ship together, so this is no public interface. */
#pragma once

#include "admitctl/ui/call.h"

struct api;

/* Borrows the folder's name, which may be NULL. The daemon need not be running. */
struct api *api_open(const char *runtime_dir, bool read_only, struct error *error);
void api_close(struct api *api);

/* `body` is a JSON object. The caller frees the reply's body. Any thread; it may block. */
struct api_reply api_answer(struct api *api, const char *name, const struct buffer *body);
