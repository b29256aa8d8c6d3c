#include "runner/artifacts/architecture.h"

#include "util/file.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

static const struct {
    Elf64_Half machine;
    const char *name;
} architectures[] = {
    {EM_X86_64, "x86_64"}, {EM_AARCH64, "aarch64"}, {EM_RISCV, "riscv64"}, {EM_PPC64, "ppc64le"}};

const char *architecture_of(const char *path)
{
    Elf64_Ehdr header;
    g_auto(Descriptor) file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (read(file, &header, sizeof header) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++) {
        if (header.e_machine == architectures[i].machine)
            return architectures[i].name;
    }
    return NULL;
}
