#include "gate/kernels/short_name.h"

#include "tests/unit/test.h"

#define ELEMENTWISE "at::native::vectorized_elementwise_kernel<4, at::native::"
#define POINTERS ", std::array<char*, 3ul> >"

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
        g_autofree char *name = kernel_short_name(names[i][0]);
        g_assert_cmpstr(name, ==, names[i][1]);
    }
}

static void any_name_is_short(void)
{
    g_autofree char *arguments = g_strnfill(100000, 'x');
    g_autofree char *full = g_strconcat(ELEMENTWISE, arguments, "\xff>", NULL);
    g_autofree char *name = kernel_short_name(full);
    g_assert_cmpint(g_utf8_strlen(name, -1), ==, 64);
    g_assert_true(g_str_has_prefix(name, "vectorized_elementwise_kernel<4, "));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(kernels_get_the_names_that_people_use);
    ADD_TEST(any_name_is_short);
    return g_test_run();
}
