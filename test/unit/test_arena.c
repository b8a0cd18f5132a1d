/* The node's shared memory, and single copy, within one process. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "checker/random.h"
#include "topology/world.h"
#include "transport/shm/channel.h"
#include "transport/shm/hand_over.h"
#include "transport/shm/heap.h"
#include "transport/shm/pages.h"
#include "transport/shm/single_copy.h"
#include "unit.h"

enum { OWNERS = 3, OWNER = 1, DEFAULT_LIMIT = 16 * 1024 * 1024 };

static MPIDO_Shm_key key;

static int create_arena(void **state)
{
    (void)state;
    key = MPIDO_Shm_file_create(&MPIDO_arena.file, "mpido",
                                MPIDO_Arena_file_bytes(OWNERS, DEFAULT_LIMIT));
    return !key.bytes || !MPIDO_Arena_init(OWNER, OWNERS, DEFAULT_LIMIT);
}

static int remove_arena(void **state)
{
    (void)state;
    MPIDO_Channels_finalize();
    MPIDO_Arena_finalize();
    return 0;
}

static void control_areas_run_out_and_recover(void **state)
{
    (void)state;
    int areas = 0;
    for (int64_t offset, end = 0; (offset = MPIDO_Arena_take_area()) >= 0; areas++) {
        assert_true(offset >= end);
        end = offset + (int64_t)sizeof(MPIDO_Control_area);
        assert_int_equal(MPIDO_Region_zone(&MPIDO_arena.control, offset),
                         MPIDO_Region_zone(&MPIDO_arena.control, end - 1));
    }
    assert_in_range(MPIDO_arena.max_channels, 8500, areas - 1000);
    MPIDO_Arena_give_area(0);
    MPIDO_Arena_give_area(sizeof(MPIDO_Control_area));
    assert_int_equal(MPIDO_Arena_take_area(), sizeof(MPIDO_Control_area));
    assert_int_equal(MPIDO_Arena_take_area(), 0);
    assert_int_equal(MPIDO_Arena_take_area(), -1);
}

static void a_ranks_portion_does_not_grow_with_the_node(void **state)
{
    (void)state;
    for (int ranks = 1; ranks <= 1024; ranks *= 2) {
        assert_int_equal(MPIDO_Arena_file_bytes(ranks, DEFAULT_LIMIT),
                         MPIDO_SHM_FILE_START + (int64_t)ranks * DEFAULT_LIMIT);
        assert_in_range(MPIDO_Arena_chunk_bytes(ranks), 64 * 1024, 512 * 1024);
    }
    assert_int_equal(MPIDO_Arena_file_bytes(OWNERS, 4096), 0);
}

static void a_chunk_follows_the_l2_cache(void **state)
{
    (void)state;
    static const int64_t kib[][2] = {{256, 65}, {768, 97}, {1024, 129}, {2048, 129}};
    for (int i = 0; i < MPIDO_LENGTH(kib); i++) {
        MPIDO_world.caches = (MPIDO_Caches){kib[i][0] * MPIDO_KIB, INT64_MAX, 1};
        assert_int_equal(MPIDO_Arena_chunk_bytes(2), kib[i][1] * MPIDO_KIB);
    }
    MPIDO_world.caches = (MPIDO_Caches){0};
}

static void only_what_is_used_is_mapped(void **state)
{
    (void)state;
    assert_non_null(MPIDO_Arena_area(2, 100 * MPIDO_KIB));
    for (int owner = 0; owner < OWNERS; owner++) {
        assert_null(MPIDO_Region_mapped(&MPIDO_arena.staging, owner, 0));
        for (int zone = 0; zone < MPIDO_arena.control.zones; zone++)
            assert_int_equal(!!MPIDO_Region_mapped(&MPIDO_arena.control, owner, zone),
                             owner == 2 && zone == 1);
    }
}

/* ---- Staging ---- */

typedef struct {
    MPIDO_Staging_buffer buffer;
    bool busy;
} Holder;

static bool is_idle(MPIDO_Staging_buffer *buffer)
{
    return !MPIDO_OWNER(buffer, Holder, buffer)->busy;
}

static int64_t longest_gap_between_busy(const Holder holders[], int count)
{
    int64_t longest = 0;
    for (int i = -1; i < count; i++) {
        if (i >= 0 && !holders[i].busy)
            continue;
        const int64_t start = i < 0 ? 0 : holders[i].buffer.offset + holders[i].buffer.bytes;
        int64_t end = MPIDO_arena.staging.portion_bytes;
        for (int j = 0; j < count; j++)
            if (holders[j].busy && holders[j].buffer.offset >= start)
                end = MPIDO_Min(end, holders[j].buffer.offset);
        longest = MPIDO_Max(longest, end - start);
    }
    return longest;
}

static void expect_apart(const Holder holders[], int count, const Holder *taken)
{
    const MPIDO_Staging_buffer *mine = &taken->buffer;
    assert_true(mine->offset + mine->bytes <= MPIDO_arena.staging.portion_bytes);
    for (const Holder *other = holders; other < holders + count; other++) {
        assert_true(!other->busy || other->buffer.bytes > 0);
        assert_true(other == taken || other->buffer.bytes == 0 ||
                    other->buffer.offset >= mine->offset + mine->bytes ||
                    other->buffer.offset + other->buffer.bytes <= mine->offset);
    }
}

static void staging_is_refused_only_if_busy_buffers_leave_no_gap(void **state)
{
    (void)state;
    static Holder holders[40];
    Random random = {1};
    int refusals = 0;
    for (int turn = 0; turn < 20000; turn++) {
        Holder *holder = &holders[random_below(&random, MPIDO_LENGTH(holders))];
        if (holder->busy) {
            holder->busy = !one_in(&random, 2);
            continue;
        }
        const int64_t bytes = 128 * (int64_t)random_between(&random, 1, 3000);
        MPIDO_Staging_give(&holder->buffer);
        const bool fits = longest_gap_between_busy(holders, MPIDO_LENGTH(holders)) >= bytes;
        holder->busy = MPIDO_Staging_take(&holder->buffer, bytes, is_idle);
        assert_int_equal(holder->busy, fits);
        refusals += !fits;
        if (fits)
            expect_apart(holders, MPIDO_LENGTH(holders), holder);
    }
    assert_in_range(refusals, 100, 10000);
}

static void what_is_set_aside_lies_apart_from_all_buffers(void **state)
{
    (void)state;
    const int64_t all = MPIDO_arena.staging.portion_bytes;
    Holder holder = {0};
    assert_true(MPIDO_Staging_take(&holder.buffer, all - MPIDO_KIB, is_idle));
    assert_int_equal(MPIDO_Staging_set_aside(2 * MPIDO_KIB), -1);
    MPIDO_Staging_give(&holder.buffer);
    assert_int_equal(MPIDO_Staging_set_aside(all / 2), all / 2);
    assert_int_equal(MPIDO_Staging_set_aside(1), -1);
    assert_false(MPIDO_Staging_take(&holder.buffer, all / 2 + 1, is_idle));
    assert_true(MPIDO_Staging_take(&holder.buffer, all / 2, is_idle));
}

/* ---- The heap ---- */

enum { PAGES = 200 };

static int lowest_free_run(const bool taken[], int pages)
{
    for (int page = 0, run = 0; page < PAGES; page++) {
        run = taken[page] ? 0 : run + 1;
        if (run == pages)
            return page + 1 - pages;
    }
    return -1;
}

static void pages_come_from_the_lowest_run_that_fits(void **state)
{
    (void)state;
    struct {
        int first, pages;
    } held[12] = {0};
    bool taken[PAGES] = {0};
    uint64_t bitmap[PAGES / 64 + 1] = {0};
    Random random = {1};
    for (int turn = 0; turn < 20000; turn++) {
        const int i = random_below(&random, MPIDO_LENGTH(held));
        const bool taking = held[i].pages == 0;
        if (taking) {
            held[i].pages = random_between(&random, 1, 80);
            held[i].first = lowest_free_run(taken, held[i].pages);
            assert_int_equal(MPIDO_Pages_take(bitmap, PAGES, held[i].pages), held[i].first);
        } else {
            MPIDO_Pages_give(bitmap, held[i].first, held[i].pages);
        }
        if (held[i].first >= 0)
            memset(&taken[held[i].first], taking, (size_t)held[i].pages);
        if (!taking || held[i].first < 0)
            held[i].pages = 0;
    }
}

static void a_buffer_outlives_the_heap(void **state)
{
    (void)state;
    const int64_t bytes = MPIDO_Heap_file_bytes(OWNERS);
    if (bytes == 0)
        skip();
    assert_true(MPIDO_Shm_file_create(MPIDO_Heap_file(), "heap", bytes).bytes);
    assert_true(MPIDO_Heap_init(OWNER, OWNERS));
    char *buffer = MPIDO_Heap_alloc(9 * MPIDO_MIB, false);
    assert_ptr_equal(MPIDO_Heap_address(MPIDO_Heap_offset(buffer + 5)), buffer + 5);
    assert_int_equal(MPIDO_Heap_offset(&bytes), 0);
    buffer[5] = 'x';
    MPIDO_Heap_finalize();
    assert_int_equal(buffer[5], 'x');
    assert_true(MPIDO_Heap_free(buffer));
    assert_int_equal(MPIDO_Heap_file()->bytes, 0);
}

/* ---- Reaching another process ---- */

static void only_the_right_key_finds_the_file(void **state)
{
    (void)state;
    MPIDO_Shm_file view = {0};
    MPIDO_Shm_key wrong = key;
    wrong.cookie++;
    MPIDO_Shm_file_open(&view, &wrong);
    assert_int_equal(view.bytes, 0);
    MPIDO_Shm_file_open(&view, &key);
    assert_int_equal(view.bytes, key.bytes);

    char found[sizeof "shared"];
    memcpy(MPIDO_Arena_own_staging(), "shared", sizeof found);
    assert_int_equal(pread(view.descriptor, found, sizeof found,
                           MPIDO_Region_in_file(&MPIDO_arena.staging, OWNER, 0)),
                     sizeof found);
    assert_string_equal(found, "shared");
    MPIDO_Shm_file_close(&view);
}

static void the_file_can_be_handed_over(void **state)
{
    (void)state;
    uint64_t name;
    const int listener = MPIDO_Hand_over_listen(&name), other = open("/dev/null", O_RDONLY);
    assert_int_equal(MPIDO_Hand_over_receive(listener), -1);
    if (geteuid() == 65534)
        skip();
    assert_true(MPIDO_Hand_over_send(name, other));
    assert_true(MPIDO_Hand_over_send(name, key.descriptor));

    MPIDO_Shm_file view = {0};
    const int first = MPIDO_Hand_over_receive(listener);
    assert_true(first >= 0);
    assert_false(MPIDO_Shm_file_adopt(&view, &key, first));
    assert_true(MPIDO_Shm_file_adopt(&view, &key, MPIDO_Hand_over_receive(listener)));
    MPIDO_Shm_file_close(&view);
    close(first);
    close(other);
    close(listener);
    assert_false(MPIDO_Hand_over_send(name, key.descriptor));
}

static void single_copy_goes_both_ways(void **state)
{
    (void)state;
    const MPIDO_Probe_target target = MPIDO_Single_copy_init();
    if (!MPIDO_Single_copy_probe(&target))
        skip();
    const int pid = (int)target.pid;
    char theirs[8] = "theirs", mine[8] = "";
    assert_int_equal(MPIDO_Single_copy_read(pid, mine, (uintptr_t)theirs, sizeof mine), MPIDO_OK);
    assert_string_equal(mine, "theirs");
    assert_int_equal(MPIDO_Single_copy_write(pid, (uintptr_t)theirs, "mine", sizeof "mine"),
                     MPIDO_OK);
    assert_string_equal(theirs, "mine");
    assert_int_equal(MPIDO_Single_copy_read(pid, mine, 0, sizeof mine), MPIDO_COPY_FAILED);
}

#define WITH_ARENA(test) cmocka_unit_test_setup_teardown(test, create_arena, remove_arena)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_ARENA(control_areas_run_out_and_recover),
        WITH_ARENA(a_ranks_portion_does_not_grow_with_the_node),
        WITH_ARENA(a_chunk_follows_the_l2_cache),
        WITH_ARENA(only_what_is_used_is_mapped),
        WITH_ARENA(staging_is_refused_only_if_busy_buffers_leave_no_gap),
        WITH_ARENA(what_is_set_aside_lies_apart_from_all_buffers),
        cmocka_unit_test(pages_come_from_the_lowest_run_that_fits),
        cmocka_unit_test(a_buffer_outlives_the_heap),
        WITH_ARENA(only_the_right_key_finds_the_file),
        WITH_ARENA(the_file_can_be_handed_over),
        cmocka_unit_test(single_copy_goes_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
