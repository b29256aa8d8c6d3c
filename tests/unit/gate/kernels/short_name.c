#include "gate/kernels/short_name.h"

#include "tests/unit/test.h"

#define ELEMENTWISE "at::native::vectorized_elementwise_kernel<4, at::native::"
#define POINTERS ", std::array<char*, 3ul> >"

static char *short_name_beside(const char *name, const char *other)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)name);
    g_ptr_array_add(names, (char *)other);
    g_autoptr(GHashTable) shortened = kernel_short_names(names);
    return g_strdup(g_hash_table_lookup(shortened, name));
}

static void kernels_get_the_names_that_people_use(void)
{
    static const char *const names[][2] = {
        {ELEMENTWISE "CUDAFunctor_add<float>" POINTERS, "add<float>"},
        {ELEMENTWISE "CUDAFunctorOnSelf_add<c10::Half>" POINTERS, "add<Half>"},
        {ELEMENTWISE "FillFunctor<unsigned char>" POINTERS, "fill<unsigned char>"},
        {ELEMENTWISE "BinaryFunctor<float, float, float, at::native::binary_internal::"
                     "MulFunctor<float> >" POINTERS,
         "mul<float>"},
        {ELEMENTWISE "GeluCUDAKernelImpl(at::TensorIteratorBase&, at::native::GeluType)::{lambda()"
                     "#2}::operator()() const::{lambda(float)#1}" POINTERS,
         "gelu<float>"},
        {ELEMENTWISE "(anonymous namespace)::launch_clamp_scalar(at::TensorIteratorBase&)::"
                     "{lambda(c10::BFloat16)#1}" POINTERS,
         "clamp_scalar<BFloat16>"},
        {"at::native::reduce_kernel<512, 1, at::native::ReduceOp<float, at::native::MeanOps<float, "
         "float>, unsigned int, float, 4> >",
         "mean<float>"},
        {"mine::apply<mine::ScaleFunctor<float> >", "apply<ScaleFunctor<float> >"},
        {"_layer_norm_backward_kernel", "_layer_norm_backward_kernel"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = short_name_beside(names[i][0], NULL);
        g_assert_cmpstr(name, ==, names[i][1]);
    }
}

static void any_name_is_short(void)
{
    g_autofree char *arguments = g_strnfill(100000, 'x');
    g_autofree char *full = g_strconcat(ELEMENTWISE, arguments, "\xff>", NULL);
    g_autofree char *name = short_name_beside(full, NULL);
    g_assert_cmpint(g_utf8_strlen(name, -1), ==, 64);
    g_assert_true(g_str_has_prefix(name, "vectorized_elementwise_kernel<4, "));
}

#define DECODE(stages, window)                                                                     \
    "flashinfer::BatchDecodeWithPagedKVCacheKernel<(flashinfer::PosEncodingMode)0, " stages        \
    ", 1u, 8u, 16u, 4u, 2u, flashinfer::DefaultAttention<false, " window                           \
    ", false, false>, Params>"
#define GEMM(tile)                                                                                 \
    "sm90_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize" tile                                          \
    "_warpgroupsize1x1x1_execute_segment_k_off_kernel__5x_cublas"

static void long_names_that_start_alike_keep_what_differs(void)
{
    static const char *const names[][3] = {
        {DECODE("1u", "false"), DECODE("2u", "false"),
         "BatchDecodeWithPagedKVCacheKernel<(PosEncodingMode)0, 1u, …>"},
        {DECODE("2u", "true"), DECODE("2u", "false"),
         "BatchDecodeWithPagedKVCacheKernel<…DefaultAttention<false, true, …>"},
        {DECODE("1u", "true"), DECODE("2u", "false"),
         "BatchDecodeWithPagedKVCacheKernel<(PosEncodingMode)0, 1u, …DefaultAttention<false, true, "
         "…>"},
        {GEMM("128x128x64"), GEMM("128x256x64"),
         "sm90_xmma_gemm_f16f16_f16f32_f32_tn_n_tilesize128x128x64_…"},
        {DECODE("1u", "false"), GEMM("128x256x64"),
         "BatchDecodeWithPagedKVCacheKernel<(PosEnco…alse, false>, Params>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = short_name_beside(names[i][0], names[i][1]);
        g_assert_cmpstr(name, ==, names[i][2]);
    }
}

static void names_that_differ_throughout_are_still_short(void)
{
    g_autofree char *words = g_strnfill(100000, '_'), *brackets = g_strnfill(100000, '<');
    memcpy(brackets, words, 40);
    g_autofree char *name = short_name_beside(words, brackets);
    g_assert_cmpuint(strlen(name), <, 130);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(kernels_get_the_names_that_people_use);
    ADD_TEST(any_name_is_short);
    ADD_TEST(long_names_that_start_alike_keep_what_differs);
    ADD_TEST(names_that_differ_throughout_are_still_short);
    return g_test_run();
}
