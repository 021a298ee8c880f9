#include "admitctl/ui/guard.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>

bool token_create(struct token *token, struct error *error)
{
    unsigned char bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return FAIL(error, "cannot make a token: %m");
    for (int i = 0; i < TOKEN_BYTES; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static const char *after(const char *prefix, const char *text)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool token_is_in(const struct token *token, const char *authorization)
{
    const char *given = after("Bearer ", authorization);
    if (!given || strlen(given) != strlen(token->text))
        return false;
    /* The time taken must not tell how much of it was right. */
    volatile int difference = 0;
    for (int i = 0; given[i]; i++)
        difference |= given[i] ^ token->text[i];
    return difference == 0;
}

bool host_is_ours(const char *host, const struct in6_addr *reached)
{
    struct endpoint endpoint;
    struct in6_addr address;
    struct error ignored;
    if (!host || !endpoint_parse(host, 80, &endpoint, &ignored))
        return false;
    return strcasecmp(endpoint.host, "localhost") == 0 ||
           (address_parse(endpoint.host, &address) &&
            (address_is_loopback(&address) || IN6_ARE_ADDR_EQUAL(&address, reached)));
}

bool origin_is_ours(const char *origin, const char *host)
{
    const char *authority = after("http://", origin);
    return !origin || (authority && strcasecmp(authority, host) == 0);
}
