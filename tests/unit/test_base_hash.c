#include "base/hash.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// xxHash's published vectors, one or more for each of its ranges of length.
static void matches_the_known_vectors(void **state)
{
    (void)state;
    static const uint64_t seed = 0x9E3779B185EBCA8D;
    static const struct {
        size_t size;
        uint64_t unseeded;
        uint64_t seeded;
    } vectors[] = {
        {0, 0x2D06800538D394C2, 0xA8A6B918B2F0364A},
        {1, 0xC44BDFF4074EECDB, 0x032BE332DD766EF8},
        {6, 0x27B56A84CD2D7325, 0x84589C116AB59AB9},
        {12, 0xA713DAF0DFBB77E7, 0xE7303E1B2336DE0E},
        {24, 0xA3FE70BF9D3510EB, 0x850E80FC35BDD690},
        {195, 0xCD94217EE362EC3A, 0xBA68003D370CB3D9},
        {403, 0xCDEB804D65C6DEA4, 0x6259F6ECFD6443FD},
        {2367, 0xCB37AEB9E5D361ED, 0xD2DB3415B942B42A},
    };
    uint8_t input[2367];
    uint64_t power = 0x9E3779B1;
    for (size_t i = 0; i < sizeof input; i++, power *= seed)
        input[i] = (uint8_t)(power >> 56);

    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        struct span bytes = {input, vectors[i].size};
        assert_int_equal(hash_bytes(bytes, 0), vectors[i].unseeded);
        assert_int_equal(hash_bytes(bytes, seed), vectors[i].seeded);
        assert_int_equal(hash_key(bytes, seed), vectors[i].seeded);
    }
    assert_int_equal(hash_bytes((struct span){0}, 0), vectors[0].unseeded);
}

static void a_pair_hashes_as_its_bytes_in_order(void **state)
{
    (void)state;
    static const uint8_t bytes[16] = {[0] = 1, [8] = 2};
    assert_int_equal(hash_pair(1, 2), hash_bytes((struct span){bytes, sizeof bytes}, 0));
    assert_int_not_equal(hash_pair(1, 2), hash_pair(2, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_known_vectors),
        cmocka_unit_test(a_pair_hashes_as_its_bytes_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
