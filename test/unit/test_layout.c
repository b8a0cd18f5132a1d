/* Layouts against a list of where each packed byte lies. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "datatype/layout.h"
#include "datatype/layout_pieces.h"

enum { MAX_BYTES = 4096, GUARD_BYTES = 32, GUARD = 0xff };

static int64_t random_between(int64_t low, int64_t high)
{
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return low + (int64_t)(state % (uint64_t)(high - low + 1));
}

static bool one_in(int chances)
{
    return random_between(1, chances) == 1;
}

/* A layout, and its naive expansion. */
typedef struct {
    MPIDO_Layout *layout;
    int64_t extent;
    int64_t size;
    int64_t places[MAX_BYTES];
} Model;

static int64_t place_of(const Model *model, int64_t byte)
{
    return byte / model->size * model->extent + model->places[byte % model->size];
}

/* Blocks of `length` bytes, or elements of `child`. */
static void add(Model *model, int64_t displacement, int64_t count, int64_t stride,
                const Model *child, int64_t length)
{
    int64_t bytes = child ? length * child->size : length;
    if (model->size + count * bytes > MAX_BYTES)
        return;
    assert_true(child ? MPIDO_Layout_add_child(model->layout, displacement, count, stride,
                                               child->layout, length)
                      : MPIDO_Layout_add_bytes(model->layout, displacement, count, stride, length));
    for (int64_t block = 0; block < count; block++) {
        for (int64_t byte = 0; byte < bytes; byte++)
            model->places[model->size++] =
                displacement + block * stride + (child ? place_of(child, byte) : byte);
    }
}

/* Mostly multiples of a unit, so that pieces often happen to touch or to continue one another. */
static int64_t random_distance(int64_t unit)
{
    return one_in(5) ? random_between(-100, 100) : unit * random_between(-2, 4);
}

static void build_at_random(Model *model, int depth, int64_t unit)
{
    model->extent = random_distance(unit);
    model->size = 0;
    model->layout = MPIDO_Layout_create(model->extent);
    assert_non_null(model->layout);

    Model child;
    child.layout = NULL;
    if (depth > 0)
        build_at_random(&child, depth - 1, unit);

    for (int64_t pieces = one_in(2) ? 1 : random_between(0, 6); pieces > 0; pieces--) {
        const Model *inner = depth > 0 && !one_in(4) ? &child : NULL;
        int64_t length = one_in(2) ? 1 : random_between(0, 4);
        int64_t count = one_in(2) ? 1 : random_between(0, 5);
        int64_t displacement = random_distance(unit), stride = random_distance(unit);
        if (!inner)
            length *= unit;
        if (one_in(3)) {
            for (int64_t block = 0; block < count; block++)
                add(model, displacement + block * stride, 1, 0, inner, length);
        } else {
            add(model, displacement, count, stride, inner, length);
        }
    }
    MPIDO_Layout_release(child.layout);
}

static uint8_t *create_guarded(int64_t bytes)
{
    uint8_t *memory = malloc(bytes);
    if (!memory)
        abort();
    return memset(memory, GUARD, bytes);
}

/* Packs a range, and unpacks it into fresh memory. Only the range's own bytes differ from GUARD. */
static void check_range(const Model *model, int64_t offset, int64_t bytes)
{
    int64_t lowest = place_of(model, offset), highest = lowest;
    for (int64_t i = 0; i < bytes; i++) {
        int64_t place = place_of(model, offset + i);
        lowest = place < lowest ? place : lowest;
        highest = place > highest ? place : highest;
    }
    lowest -= GUARD_BYTES;
    int64_t span = highest + 1 + GUARD_BYTES - lowest;
    int64_t guarded_bytes = GUARD_BYTES + bytes + GUARD_BYTES;
    uint8_t *source = create_guarded(span), *target = create_guarded(span);
    uint8_t *expected = create_guarded(guarded_bytes), *packed = create_guarded(guarded_bytes);

    for (int64_t i = 0; i < bytes; i++) {
        uint8_t *byte = &source[place_of(model, offset + i) - lowest];
        if (*byte == GUARD)
            *byte = (uint8_t)random_between(0, GUARD - 1);
        expected[GUARD_BYTES + i] = *byte;
    }
    MPIDO_Layout_pack(model->layout, (void *)((uintptr_t)source - lowest), offset, bytes,
                      packed + GUARD_BYTES);
    assert_memory_equal(packed, expected, guarded_bytes);
    MPIDO_Layout_unpack(model->layout, (void *)((uintptr_t)target - lowest), offset, bytes,
                        packed + GUARD_BYTES);
    assert_memory_equal(target, source, span);

    free(source);
    free(target);
    free(expected);
    free(packed);
}

static void random_layouts_cut_at_random_bytes(void **state)
{
    (void)state;
    static Model model;
    for (int round = 0; round < 50000; round++) {
        build_at_random(&model, round % 4, one_in(2) ? 4 : random_between(1, 9));
        assert_int_equal(MPIDO_Layout_size(model.layout), model.size);
        if (model.size > 0) {
            int64_t far = (int64_t)1 << 36;
            check_range(&model, 0, model.size);
            check_range(&model, random_between(0, model.size), random_between(0, 3 * model.size));
            check_range(&model, random_between(0, far), random_between(0, one_in(8) ? 2000 : 40));
        }
        MPIDO_Layout_release(model.layout);
    }
}

/* A layout whose blocks do not overlap, as those of a receive buffer must not. */
static MPIDO_Layout *build_disjoint(int depth, int64_t unit)
{
    MPIDO_Layout *child = depth > 0 ? build_disjoint(depth - 1, unit) : NULL;
    const int64_t pieces = one_in(2) ? 1 : 3, count = random_between(1, depth > 0 ? 3 : 40);
    const int64_t length = (child ? 1 : unit) * random_between(1, 2), gap = random_between(0, 2);
    const int64_t stride = (length + gap) * (child ? (int64_t)child->extent : 1);
    const int64_t room = count * stride + (one_in(2) ? 0 : stride);
    MPIDO_Layout *layout = MPIDO_Layout_create(pieces * room);
    for (int64_t piece = pieces - 1; piece >= 0; piece--)
        assert_true(child
                        ? MPIDO_Layout_add_child(layout, piece * room, count, stride, child, length)
                        : MPIDO_Layout_add_bytes(layout, piece * room, count, stride, length));
    MPIDO_Layout_release(child);
    return layout;
}

static int64_t span_of(MPIDO_Layout_place place, int64_t bytes)
{
    return ((place.offset + bytes) / place.layout->size + 1) * (int64_t)place.layout->extent;
}

/* Packing and unpacking, which the test above has checked, give the expected result. */
static void a_copy_between_layouts_is_a_pack_and_an_unpack(void **state)
{
    (void)state;
    static const int64_t units[] = {1, 8, 12, 100, 512, 1000};
    static uint8_t packed[40000];
    for (int round = 0; round < 3000; round++) {
        const int64_t unit = units[random_between(0, 5)], bytes = random_between(0, sizeof packed);
        MPIDO_Layout *source_layout = build_disjoint(round % 2, unit);
        MPIDO_Layout *target_layout =
            build_disjoint(round / 2 % 2, one_in(2) ? unit : units[random_between(0, 5)]);
        MPIDO_Layout_place from = {source_layout, NULL, one_in(2) ? 0 : random_between(0, 3000)};
        MPIDO_Layout_place to = {target_layout, NULL,
                                 one_in(2) ? from.offset : random_between(0, 3000)};
        const int64_t span = span_of(to, bytes);
        uint8_t *source = create_guarded(span_of(from, bytes)), *target = create_guarded(span);
        uint8_t *expected = create_guarded(span);
        for (int64_t i = 0; i < bytes; i++)
            packed[i] = (uint8_t)((i + round) % 251);
        MPIDO_Layout_unpack(source_layout, source, from.offset, bytes, packed);
        MPIDO_Layout_unpack(target_layout, expected, to.offset, bytes, packed);
        from.base = source;
        to.base = target;
        MPIDO_Layout_copy(to, from, bytes, NULL);
        assert_int_equal(memcmp(target, expected, span), 0);
        free(source);
        free(target);
        free(expected);
        MPIDO_Layout_release(source_layout);
        MPIDO_Layout_release(target_layout);
    }
}

static int64_t bytes_by_copier;

static void counting_copier(void *to, const void *from, int64_t bytes)
{
    bytes_by_copier += bytes;
    memcpy(to, from, (size_t)bytes);
}

/* From contiguous memory to a layout, on to another, and back. */
static void long_blocks_go_through_the_copier(void **state)
{
    (void)state;
    enum { BLOCK = 20000, BYTES = 3 * BLOCK };
    static uint8_t first[BYTES], last[BYTES], spread[2][2 * BYTES];
    MPIDO_Layout *layout = MPIDO_Layout_create(BLOCK + 100);
    assert_true(MPIDO_Layout_add_bytes(layout, 7, 1, 0, BLOCK));
    for (int i = 0; i < BYTES; i++)
        first[i] = (uint8_t)(i % 251);
    const MPIDO_Layout_place places[] = {
        {NULL, first, 0}, {layout, spread[0], 0}, {layout, spread[1], BLOCK}, {NULL, last, 0}};
    for (int i = 1; i < 4; i++)
        MPIDO_Layout_copy(places[i], places[i - 1], BYTES, counting_copier);
    assert_memory_equal(last, first, BYTES);
    assert_int_equal(bytes_by_copier, 3 * BYTES);
    MPIDO_Layout_release(layout);
}

static void absolute_addresses_from_a_null_base(void **state)
{
    (void)state;
    static char far[] = "abc";
    char near[] = "de", packed[5];
    MPIDO_Layout *layout = MPIDO_Layout_create(0);
    assert_true(MPIDO_Layout_add_bytes(layout, (intptr_t)&far[2], 3, -1, 1));
    assert_true(MPIDO_Layout_add_bytes(layout, (intptr_t)near, 1, 0, 2));

    MPIDO_Layout_pack(layout, NULL, 0, 5, packed);
    assert_memory_equal(packed, "cbade", 5);
    MPIDO_Layout_unpack(layout, NULL, 1, 3, "XYZ");
    assert_string_equal(far, "YXc");
    assert_string_equal(near, "Ze");
    MPIDO_Layout_release(layout);
}

static void an_element_of_terabytes(void **state)
{
    (void)state;
    const int64_t many = (int64_t)1 << 40;
    char packed[4];
    MPIDO_Layout *layout = MPIDO_Layout_create(0);
    assert_true(MPIDO_Layout_add_bytes(layout, 0, many, 0, 3));
    assert_true(MPIDO_Layout_add_bytes(layout, 4, 1, 0, many));
    assert_int_equal(MPIDO_Layout_size(layout), 4 * many);

    MPIDO_Layout_pack(layout, "abcdef", 3 * many - 2, 4, packed);
    assert_memory_equal(packed, "bcef", 4);
    MPIDO_Layout_release(layout);
}

static void an_empty_layout_copies_nothing(void **state)
{
    (void)state;
    MPIDO_Layout *layout = MPIDO_Layout_create(8);
    MPIDO_Layout_pack(layout, NULL, 0, 0, NULL);
    MPIDO_Layout_unpack(layout, NULL, 0, 0, NULL);
    MPIDO_Layout_release(layout);
    MPIDO_Layout_retain(NULL);
    MPIDO_Layout_release(NULL);
}

static void regular_blocks_become_one_flat_piece(void **state)
{
    (void)state;
    MPIDO_Layout *integer = MPIDO_Layout_create(4), *indexed = MPIDO_Layout_create(0);
    assert_true(MPIDO_Layout_add_bytes(integer, 0, 1, 0, 4));
    for (int64_t block = 0; block < 1000; block++) {
        assert_true(MPIDO_Layout_add_child(indexed, -40 * block, 1, 0, integer, 2));
        assert_true(MPIDO_Layout_add_bytes(indexed, -40 * block + 8, 1, 0, 4));
    }
    assert_int_equal(indexed->piece_count, 1);
    assert_int_equal(indexed->pieces[0].block_bytes, 12);
    assert_null(indexed->pieces[0].child);
    MPIDO_Layout_release(integer);
    MPIDO_Layout_release(indexed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_layouts_cut_at_random_bytes),
        cmocka_unit_test(a_copy_between_layouts_is_a_pack_and_an_unpack),
        cmocka_unit_test(long_blocks_go_through_the_copier),
        cmocka_unit_test(absolute_addresses_from_a_null_base),
        cmocka_unit_test(an_element_of_terabytes),
        cmocka_unit_test(an_empty_layout_copies_nothing),
        cmocka_unit_test(regular_blocks_become_one_flat_piece),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
