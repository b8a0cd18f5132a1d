#include "types.h"

#include <assert.h>

#include "world.h"

enum { LARGE_WORDS = MPIDO_SMALL_ELEMENT_BYTES / 8 + 1 };

static Type types[ELEMENTS * SHAPES];

int64_t retained_arguments;

int64_t element_bytes(Element element)
{
    static const int bytes[] = {
        [BYTE] = 1, [WORD] = 8, [REAL] = 8, [TRIPLE] = 24, [LARGE] = 8 * LARGE_WORDS};
    return bytes[element];
}

static Type make_type(Element element, Shape shape)
{
    const int64_t size = element_bytes(element);
    Type type = {.described = {size, size, shape == PLAIN ? 0 : 8, size, NULL, MPIDO_ELEMENT_OTHER},
                 .head = size};
    MPIDO_Type *described = &type.described;
    if (element == WORD || element == REAL)
        described->element = element == WORD ? MPIDO_UINT64 : MPIDO_DOUBLE;
    if (shape != PADDED)
        return type;
    type.head = MPIDO_Min(size, 3);
    type.gap = size > type.head ? 2 : 0;
    described->true_lb = 1;
    described->true_extent = size + type.gap;
    described->extent = described->true_extent + 2;
    described->layout = MPIDO_Layout_create(described->extent);
    MPIDO_Layout_add_bytes(described->layout, 1, 1, 0, type.head);
    MPIDO_Layout_add_bytes(described->layout, 1 + type.head + type.gap, 1, 0, size - type.head);
    return type;
}

const Type *type_of(Element element, Shape shape)
{
    Type *type = &types[element * SHAPES + shape];
    if (type->described.size == 0)
        *type = make_type(element, shape);
    return type;
}

/* Where a packed byte lies. */
static int64_t displacement_of(const Type *type, int64_t index)
{
    const MPIDO_Type *described = &type->described;
    const int64_t within = index % described->size;
    return index / described->size * described->extent + described->true_lb + within +
           (within < type->head ? 0 : type->gap);
}

static void copy_run(char *typed, char *packed, int64_t bytes, bool packing)
{
    memcpy(packing ? packed : typed, packing ? typed : packed, (size_t)bytes);
}

static void copy_elements(const Type *type, char *base, int64_t count, char *packed, bool packing)
{
    const MPIDO_Type *described = &type->described;
    char *typed = MPIDO_Displace(base, described->true_lb);
    if (!described->layout) {
        copy_run(typed, packed, count * described->size, packing);
        return;
    }
    for (; count > 0; count--, typed += described->extent, packed += described->size) {
        copy_run(typed, packed, type->head, packing);
        copy_run(typed + type->head + type->gap, packed + type->head, described->size - type->head,
                 packing);
    }
}

void type_pack(const Type *type, const char *base, int64_t count, void *packed)
{
    copy_elements(type, (char *)base, count, packed, true);
}

void type_unpack(const Type *type, char *base, int64_t count, const void *packed)
{
    copy_elements(type, base, count, (char *)packed, false);
}

Hull hull_of(MPIDO_Data data)
{
    int64_t first = data.offset, last = data.offset + data.bytes - 1;
    if (data.layout) {
        const Type *type = types;
        while (type->described.layout != data.layout)
            type++;
        first = displacement_of(type, first);
        last = displacement_of(type, last);
    }
    return (Hull){(uintptr_t)MPIDO_Displace(data.base, first),
                  (uintptr_t)MPIDO_Displace(data.base, last + 1)};
}

/* A word is the map x -> ax + b. With a odd it loses nothing, so every operand shows in the end. */
static uint64_t compose(uint64_t left, uint64_t right)
{
    const uint32_t a = (uint32_t)(left >> 32) | 1, b = (uint32_t)left;
    const uint32_t c = (uint32_t)(right >> 32) | 1, d = (uint32_t)right;
    return (uint64_t)(uint32_t)(a * c) << 32 | (uint32_t)(b * c + d);
}

uint64_t op_apply(Op op, Element element, uint64_t left, uint64_t right)
{
    if (element != REAL)
        return op == COMPOSE ? compose(left, right) : left + right;
    union {
        uint64_t bits;
        double real;
    } sum = {left}, term = {right};
    sum.real += term.real;
    return sum.bits;
}

static const MPIDO_Type *host_type(MPIDO_Handle type)
{
    return &((const Type *)type)->described;
}

static MPIDO_Handle host_type_at(const void *array, int index)
{
    return (MPIDO_Handle)((const Type *const *)array)[index];
}

static MPIDO_Op host_op(MPIDO_Handle op)
{
    return op == SUM ? MPIDO_OP_SUM : MPIDO_OP_USER;
}

static bool host_commutes(MPIDO_Handle op)
{
    return op != COMPOSE;
}

static MPIDO_Status host_reduce(const void *in, void *inout, int64_t count, MPIDO_Handle handle,
                                MPIDO_Handle op)
{
    const Type *type = (const Type *)handle;
    assert(op != SUM);
    for (int64_t i = 0; i < count; i++) {
        uint64_t left[LARGE_WORDS] = {0}, right[LARGE_WORDS] = {0};
        char *result = MPIDO_Displace(inout, i * type->described.extent);
        type_pack(type, MPIDO_Displace(in, i * type->described.extent), 1, left);
        type_pack(type, result, 1, right);
        for (int word = 0; word < type->described.size / 8; word++)
            right[word] = op_apply((Op)op, WORD, left[word], right[word]);
        type_unpack(type, result, 1, right);
    }
    world.acting->work.reduced_bytes += count * type->described.size;
    return MPIDO_OK;
}

static void host_retain(MPIDO_Handle type, MPIDO_Handle op)
{
    (void)type, (void)op;
    retained_arguments++;
}

static void host_release(MPIDO_Handle type, MPIDO_Handle op)
{
    (void)type, (void)op;
    retained_arguments--;
}

void types_install(void)
{
    MPIDO_host.type = host_type;
    MPIDO_host.type_at = host_type_at;
    MPIDO_host.op = host_op;
    MPIDO_host.commutes = host_commutes;
    MPIDO_host.reduce = host_reduce;
    MPIDO_host.retain = host_retain;
    MPIDO_host.release = host_release;
    retained_arguments = 0;
}
