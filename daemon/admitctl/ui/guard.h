/* Who may ask. Each takes a header's text, or NULL if the request lacks it. Any thread. */
#pragma once

#include "config/address.h"

#define TOKEN_BYTES 16

struct token {
    char text[2 * TOKEN_BYTES + 1];
};

bool token_create(struct token *token, struct error *error);
bool token_is_in(const struct token *token, const char *authorization);

/*
 * Only a name that no other site can have: localhost, or the address that the request came to.
 * That defeats DNS rebinding. The port may be any, as at the near end of a tunnel.
 */
bool host_is_ours(const char *host, const struct in6_addr *reached);

/* The request comes from no page, or from one that was loaded from `host`. */
bool origin_is_ours(const char *origin, const char *host);
