#include "runner/artifacts/elf_file.h"

static bool fail_damaged(GError **error)
{
    return fail(error, "truncated or damaged ELF file: %s", elf_errmsg(-1));
}

static bool fail_truncated(GError **error, const char *what, Extent bytes)
{
    return fail(error, "truncated or damaged ELF file: %s does not fit in its %zu bytes", what,
                bytes.size);
}

static bool check_segments(const ElfFile *file, Extent bytes, GError **error)
{
    for (int i = 0; i < file->header.e_phnum; i++) {
        GElf_Phdr segment;
        Extent unused;
        if (!gelf_getphdr(file->handle, i, &segment))
            return fail_damaged(error);
        if (segment.p_type == PT_LOAD && segment.p_filesz &&
            !extent_slice(bytes, segment.p_offset, segment.p_filesz, &unused))
            return fail_truncated(error, "a segment", bytes);
    }
    return true;
}

static bool read_section(ElfFile *file, size_t index, size_t names, Extent bytes, GError **error)
{
    Section *section = &file->sections[index];
    const GElf_Shdr *header = &section->header;
    section->handle = elf_getscn(file->handle, index);
    if (!gelf_getshdr(section->handle, &section->header) ||
        !(section->name = elf_strptr(file->handle, names, header->sh_name)))
        return fail_damaged(error);

    /* A linked cubin's sections for shared and global memory have types of their own. */
    bool has_bytes = header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL &&
                     !(header->sh_type >= SHT_LOPROC && (header->sh_flags & SHF_WRITE) &&
                       !strstr(section->name, ".init") && file->header.e_machine == EM_CUDA);
    section->bytes = (Extent){""};
    return !has_bytes || extent_slice(bytes, header->sh_offset, header->sh_size, &section->bytes) ||
           fail_truncated(error, section->name, bytes);
}

bool elf_file_open(ElfFile *file, Extent bytes, GError **error)
{
    elf_version(EV_CURRENT);
    file->handle = elf_memory((char *)bytes.data, bytes.size);
    if (elf_kind(file->handle) != ELF_K_ELF || !gelf_getehdr(file->handle, &file->header))
        return fail(error, "truncated or damaged ELF file: its header is not valid");
    size_t count = 0, names = 0;
    if (elf_getshdrnum(file->handle, &count) != 0 || (file->header.e_shoff && !count))
        return fail_truncated(error, "the table of sections", bytes);
    if (elf_getshdrstrndx(file->handle, &names) != 0)
        return fail_damaged(error);

    file->sections = g_new0(Section, count);
    for (; file->section_count < count; file->section_count++) {
        if (!read_section(file, file->section_count, names, bytes, error))
            return false;
    }
    return check_segments(file, bytes, error);
}

void elf_file_clear(ElfFile *file)
{
    elf_end(file->handle);
    g_free(file->sections);
}

const Section *elf_file_section(const ElfFile *file, size_t index)
{
    static const Section none = {.name = "", .bytes = {""}};
    return index < file->section_count ? &file->sections[index] : &none;
}

const char *elf_file_string(const ElfFile *file, const Section *user, size_t offset)
{
    const char *text = elf_strptr(file->handle, user->header.sh_link, offset);
    return text ? text : "";
}

bool elf_file_symbol(const ElfFile *file, const Section *table, size_t index, Symbol *symbol)
{
    if (index > INT_MAX || !gelf_getsym(elf_getdata(table->handle, NULL), index, &symbol->entry))
        return false;
    size_t home = symbol->entry.st_shndx;
    symbol->name = elf_file_string(file, table, symbol->entry.st_name);
    symbol->section = elf_file_section(file, home < SHN_LORESERVE ? home : SIZE_MAX);
    return true;
}

bool elf_file_relocation(const Section *table, size_t index, GElf_Rela *relocation)
{
    Elf_Data *data = elf_getdata(table->handle, NULL);
    GElf_Rel plain;
    if (!gelf_getrel(data, index, &plain))
        return gelf_getrela(data, index, relocation);
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info};
    return true;
}
