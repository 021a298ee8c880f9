/* Addresses and networks as text. Nothing here touches the network. */
#include "config/address.h"
#include "support/suite.h"

const char suite_name[] = "address";

START_TEST(an_endpoint_is_a_host_and_maybe_a_port)
{
    static const struct {
        const char *text, *host;
        int port;
    } good[] = {{"plc", "plc", 502},
                {"192.0.2.5:65535", "192.0.2.5", 65535},
                {"[::1]", "::1", 502},
                {"[2001:db8::1]:1", "2001:db8::1", 1}};
    static const char *const bad[] = {"",    ":502", "a:",     "a:0", "a:65536", "a:-1",     "a:5x",
                                      "::1", "[::1", "[::1]x", "[]",  "a b",     "tcp://a:1"};
    struct endpoint endpoint;
    struct error error;
    for (int i = 0; i < COUNT_OF(good); i++) {
        ck_assert(endpoint_parse(good[i].text, 502, &endpoint, &error));
        ck_assert_str_eq(endpoint.host, good[i].host);
        ck_assert_int_eq(endpoint.port, good[i].port);
    }
    for (int i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!endpoint_parse(bad[i], 502, &endpoint, &error), "%s", bad[i]);
}
END_TEST

static struct in6_addr address_of(const char *text)
{
    struct in6_addr address;
    ck_assert(address_parse(text, &address));
    return address;
}

START_TEST(a_network_holds_the_addresses_under_its_prefix)
{
    static const struct {
        const char *network, *inside, *outside;
    } cases[] = {{"192.0.2.5", "::ffff:192.0.2.5", "192.0.2.4"},
                 {"192.0.2.128/25", "192.0.2.255", "192.0.2.127"},
                 {"0.0.0.0/0", "203.0.113.9", "2001:db8::1"},
                 {"2001:db8::/33", "2001:db8:7fff::1", "2001:db8:8000::"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct network network;
        struct error error;
        struct in6_addr inside = address_of(cases[i].inside);
        struct in6_addr outside = address_of(cases[i].outside);
        ck_assert(network_parse(cases[i].network, &network, &error));
        ck_assert(network_contains(&network, &inside) && !network_contains(&network, &outside));
    }
}
END_TEST

START_TEST(a_doubtful_network_is_refused)
{
    static const char *const bad[] = {"plc",          "192.0.2",    "192.0.2.0/33", "::/129",
                                      "192.0.2.5/24", "192.0.2.0/", "192.0.2.*",    "/8"};
    struct network network;
    struct error error;
    for (int i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!network_parse(bad[i], &network, &error), "%s", bad[i]);
}
END_TEST

START_TEST(loopback_is_known_in_both_families)
{
    static const char *const texts[] = {"127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "::", "7f00::"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        struct in6_addr address = address_of(texts[i]);
        ck_assert_int_eq(address_is_loopback(&address), i < 3);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_endpoint_is_a_host_and_maybe_a_port);
    tcase_add_test(tests, a_network_holds_the_addresses_under_its_prefix);
    tcase_add_test(tests, a_doubtful_network_is_refused);
    tcase_add_test(tests, loopback_is_known_in_both_families);
}
