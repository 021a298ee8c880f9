#include "config/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IPV4_PREFIX_BITS 96

static bool parse_whole(const char *text, int most, int *value)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 5 || text[digits])
        return false;
    *value = (int)strtol(text, NULL, 10);
    return *value <= most;
}

bool looks_octal(const char *text, const char *ends)
{
    size_t zeros = strspn(text, "0"), digits = strspn(text, "01234567");
    return zeros > 0 && digits > zeros + 1 && strchr(ends, text[digits]);
}

bool endpoint_parse(const char *text, int default_port, struct endpoint *endpoint,
                    struct error *error)
{
    bool bracketed = *text == '[';
    const char *host = text + bracketed;
    size_t length = strcspn(host, bracketed ? "]" : ":");
    const char *rest = host + length + (bracketed && host[length]);

    if (length == 0 || length >= sizeof endpoint->host || strcspn(host, " /") < length ||
        (bracketed && !host[length]) || (*rest && (*rest != ':' || strchr(rest + 1, ':'))))
        return FAIL(
            error,
            "'%s' is not HOST:PORT, as in 192.168.0.5:502 or, with its quotes, \"[::1]:502\"",
            text);
    snprintf(endpoint->host, sizeof endpoint->host, "%.*s", (int)length, host);
    endpoint->port = default_port;
    if (*rest && (!parse_whole(rest + 1, 65535, &endpoint->port) || endpoint->port == 0))
        return FAIL(error, "'%s' is not a port; it must be 1 to 65535", rest + 1);
    return true;
}

bool address_parse(const char *text, struct in6_addr *address)
{
    *address = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};
    return inet_pton(AF_INET, text, &address->s6_addr[12]) == 1 ||
           inet_pton(AF_INET6, text, address) == 1;
}

bool endpoint_has_octal_host(const char *text, char meant[INET_ADDRSTRLEN])
{
    char host[32];
    struct in_addr address;
    snprintf(host, sizeof host, "%.*s", (int)strcspn(text, ":"), text);
    bool has_octal = false;
    for (const char *part = host; part; part = strchr(part + 1, '.'))
        has_octal |= looks_octal(part + (*part == '.'), ".");
    return has_octal && inet_aton(host, &address) &&
           inet_ntop(AF_INET, &address, meant, INET_ADDRSTRLEN);
}

bool address_is_loopback(const struct in6_addr *address)
{
    return IN6_IS_ADDR_LOOPBACK(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == 127);
}

static bool bit_at(const struct in6_addr *address, int index)
{
    return address->s6_addr[index / 8] & (0x80 >> index % 8);
}

bool network_parse(const char *text, struct network *network, struct error *error)
{
    char host[INET6_ADDRSTRLEN + 1];
    size_t length = strcspn(text, "/");
    snprintf(host, sizeof host, "%.*s", (int)length, text);
    int skipped = strchr(host, ':') ? 0 : IPV4_PREFIX_BITS, bits = 128 - skipped;
    if (!address_parse(host, &network->address) ||
        (text[length] && !parse_whole(text + length + 1, bits, &bits)))
        return FAIL(error, "'%s' is not an address or a network, as in 10.0.0.5 or 10.0.0.0/24",
                    text);

    network->prefix_bits = skipped + bits;
    for (int i = network->prefix_bits; i < 128; i++)
        if (bit_at(&network->address, i))
            return FAIL(error,
                        "'%s' could mean one host or its whole network; write the address "
                        "alone, or with zeros after the prefix",
                        text);
    return true;
}

bool network_contains(const struct network *network, const struct in6_addr *address)
{
    for (int i = 0; i < network->prefix_bits; i++)
        if (bit_at(&network->address, i) != bit_at(address, i))
            return false;
    return true;
}
