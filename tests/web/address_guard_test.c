/* The address guard's verdicts. No socket is opened. */
#include "engine/tools/web/address_guard.h"

#include "engine/net/url.h"
#include "tests/unit/unit.h"

static void expect_public(struct str addresses, bool expected)
{
    for (struct str text; addresses.len;) {
        struct in6_addr address;
        str_cut(addresses, ' ', &text, &addresses);
        assert_true(address_parse(text, &address));
        if (address_guard_is_public(&address) != expected)
            fail_msg("%.*s is misjudged", STR_ARG(text));
    }
}

static void both_ends_of_each_special_range_are_refused(UNUSED void **state)
{
    expect_public(STR("0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 "
                      "127.0.0.0 127.255.255.255 168.63.129.16 169.254.0.0 169.254.255.255 "
                      "172.16.0.0 172.31.255.255 192.0.0.0 192.0.0.255 192.0.2.0 192.0.2.255 "
                      "192.88.99.0 192.88.99.255 192.168.0.0 192.168.255.255 198.18.0.0 "
                      "198.19.255.255 198.51.100.0 198.51.100.255 203.0.113.0 203.0.113.255 "
                      "224.0.0.0 255.255.255.255"),
                  false);
    expect_public(STR(":: ::1 100::1 1fff:ffff:: 2001:: 2001:1ff:ffff:: 2001:db8::1 3fff:fff:: "
                      "4000:: 5f00::1 fc00:: fdff::1 fe80::1 fec0::1 ff02::1"),
                  false);
}

static void their_neighbours_are_public(UNUSED void **state)
{
    expect_public(STR("1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 "
                      "128.0.0.0 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 "
                      "192.0.3.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 "
                      "203.0.114.0 223.255.255.255 2001:200:: 2001:db9:: 2003:: 2a00::1"),
                  true);
}

static void ipv4_inside_ipv6_is_seen(UNUSED void **state)
{
    expect_public(STR("::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 "
                      "64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::11.0.0.1 2002:a00:1:: "
                      "2001:0:1234::f5ff:fffe"),
                  false);
    expect_public(STR("::ffff:11.0.0.1 64:ff9b::11.0.0.1"), true);
}

static bool admits(const char *entry, const char *url, const char *address)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs allowed = {0};
    struct web_target to;
    strs_push(&arena, &allowed, str_from(entry));
    assert_true(url_authority(&arena, str_from(url), &to.host, &to.port));
    assert_true(address_parse(str_from(address), &to.address));
    return address_guard_permits(&allowed, &to);
}

static void a_name_admits_that_name_alone(UNUSED void **state)
{
    assert_true(admits(" Wiki.Corp. ", "http://WIKI.corp./", "10.0.0.1"));
    assert_false(admits("wiki.corp", "http://wiki.corp.example/", "10.0.0.1"));
    assert_false(admits("wiki.corp", "http://mywiki.corp/", "10.0.0.1"));
    assert_false(admits("wiki.corp", "http://wiki.corp@other/", "10.0.0.1"));
    assert_false(admits("", "http://wiki.corp/", "10.0.0.1"));
    assert_true(admits("*.corp", "http://a.wiki.corp/", "10.0.0.1"));
    assert_false(admits("*.corp", "http://megacorp/", "10.0.0.1"));
}

static void an_address_or_range_admits_any_name_for_it(UNUSED void **state)
{
    assert_true(admits("10.0.0.1", "http://wiki/", "10.0.0.1"));
    assert_true(admits("10.0.0.0/24", "http://wiki/", "10.0.0.255"));
    assert_false(admits("10.0.0.0/24", "http://wiki/", "10.0.1.0"));
    assert_true(admits("fd00::/8", "http://wiki/", "fd12::1"));
    assert_true(admits("::1", "http://[::1]/", "::1"));
}

static void a_port_narrows_an_entry(UNUSED void **state)
{
    assert_true(admits("localhost:3000", "http://localhost:3000/", "127.0.0.1"));
    assert_false(admits("localhost:3000", "http://localhost:3001/", "127.0.0.1"));
    assert_true(admits("[::1]:443", "https://[::1]/", "::1"));
    assert_false(admits("[::1]:443", "http://[::1]/", "::1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_ends_of_each_special_range_are_refused),
        cmocka_unit_test(their_neighbours_are_public),
        cmocka_unit_test(ipv4_inside_ipv6_is_seen),
        cmocka_unit_test(a_name_admits_that_name_alone),
        cmocka_unit_test(an_address_or_range_admits_any_name_for_it),
        cmocka_unit_test(a_port_narrows_an_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
