/* An ELF file whose sections are known to lie inside it. */
#pragma once

#include "runner/artifacts/content.h"

#include <gelf.h>

typedef struct {
    const char *name;
    GElf_Shdr header;
    Extent bytes; /* empty if it takes no room in the file */
    Elf_Scn *handle;
} Section;

typedef struct {
    Elf *handle;
    GElf_Ehdr header;
    Section *sections;
    size_t section_count;
} ElfFile;

/* `file` starts zeroed, and is to be cleared even after a failure. */
bool elf_file_open(ElfFile *file, Extent bytes, GError **error);
void elf_file_clear(ElfFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, elf_file_clear)

/* For an index that names no section, one that is empty and has no name. */
const Section *elf_file_section(const ElfFile *file, size_t index);

/* From the string table that `user` links to; "" if there is none at `offset`. */
const char *elf_file_string(const ElfFile *file, const Section *user, size_t offset);

typedef struct {
    const char *name;
    GElf_Sym entry;
    const Section *section;
} Symbol;

/* False past the end of the table. */
bool elf_file_symbol(const ElfFile *file, const Section *table, size_t index, Symbol *symbol);

/* From a table with addends or one without. False past its end. */
bool elf_file_relocation(const Section *table, size_t index, GElf_Rela *relocation);
