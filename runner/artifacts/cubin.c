#include "runner/artifacts/cubin.h"

#include "runner/artifacts/elf_file.h"
#include "util/list.h"

#define SYMBOL_IS_KERNEL 0x10 /* in st_other */

/* .nv.info is a run of these. One whose format is SIZED is followed by `value` more bytes. */
typedef struct {
    guint8 format, name;
    guint16 value;
} Attribute;

enum { FORMAT_SIZED = 4, ATTRIBUTE_STACK = 0x12, ATTRIBUTE_REGISTERS = 0x2f };

/* From a symbol's index to its value of one attribute. */
static void read_attribute(Extent rest, guint8 name, GHashTable *values)
{
    for (Attribute attribute; rest.size >= sizeof attribute;) {
        memcpy(&attribute, rest.data, sizeof attribute);
        rest = extent_skip(rest, sizeof attribute);
        guint32 pair[2];
        if (attribute.name == name && rest.size >= sizeof pair) {
            memcpy(pair, rest.data, sizeof pair);
            g_hash_table_insert(values, GUINT_TO_POINTER(pair[0]), GUINT_TO_POINTER(pair[1]));
        }
        rest = extent_skip(rest, attribute.format == FORMAT_SIZED ? attribute.value : 0);
    }
}

/* Version 8 of the ABI, from CUDA 13 on, moved it up by a byte. */
static guint sm_number(const GElf_Ehdr *header)
{
    return header->e_flags >> (header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
}

GArray *cubin_kernels(Extent cubin)
{
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(CubinKernel));
    g_auto(ElfFile) file = {0};
    if (!elf_file_open(&file, cubin, NULL))
        return kernels;
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) relocated = g_hash_table_new(NULL, NULL);
    const Section *symbols = NULL;
    for (const Section *section = file.sections; section < file.sections + file.section_count;
         section++) {
        if (g_str_equal(section->name, ".nv.info")) {
            read_attribute(section->bytes, ATTRIBUTE_REGISTERS, registers);
            read_attribute(section->bytes, ATTRIBUTE_STACK, stacks);
        }
        if (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL)
            g_hash_table_add(relocated, (void *)elf_file_section(&file, section->header.sh_info));
        symbols = section->header.sh_type == SHT_SYMTAB ? section : symbols;
    }

    /* A device function that is compiled separately has a section of its own, and its callers have
     * relocations. So a kernel with relocations gets the code of all such functions in its digest.
     * Any other function lies in the section of its caller, and is hashed with that. */
    Digest callees = {0};
    Symbol symbol;
    for (guint i = 1; symbols && elf_file_symbol(&file, symbols, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.entry.st_info) != STT_FUNC || symbol.entry.st_value)
            continue;
        CubinKernel kernel = {g_intern_string(symbol.name),
                              i,
                              sm_number(&file.header),
                              GPOINTER_TO_UINT(g_hash_table_lookup(registers, GUINT_TO_POINTER(i))),
                              GPOINTER_TO_UINT(g_hash_table_lookup(stacks, GUINT_TO_POINTER(i))),
                              symbol.section->bytes.size,
                              digest_bytes(symbol.section->bytes, NULL, 0)};
        if (kernel.size && (symbol.entry.st_other & SYMBOL_IS_KERNEL))
            g_array_append_val(kernels, kernel);
        else if (kernel.size)
            digest_add(&callees, kernel.code);
    }
    FOR_EACH_VALUE (CubinKernel, kernel, kernels) {
        if (elf_file_symbol(&file, symbols, kernel->index, &symbol) &&
            g_hash_table_contains(relocated, symbol.section))
            digest_add(&kernel->code, callees);
    }
    return kernels;
}
