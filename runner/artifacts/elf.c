/* Executables, shared libraries, objects and cubins. Only what a loader or a linker would take from
 * them is hashed. Where a table refers to a symbol or a string by its number, the name is hashed
 * instead.
 *
 * Line information can change a fatbin's length, which moves whatever the linker puts after it.
 * Only read-only tables follow it, so addresses from there to the last of them ("movable" ones) are
 * left out. */
#include "runner/artifacts/elf_file.h"

#include <inttypes.h>

typedef enum {
    TAKE_NOTHING,
    TAKE_SIZE, /* it holds addresses or numbers that follow from the other sections */
    TAKE_BYTES,
    TAKE_UNNAMED, /* bytes, under a name with a random part */
    TAKE_FATBIN,
} Treatment;

typedef struct {
    const char *prefix;
    Treatment treatment;
    Part part;
} Rule;

/* By the start of a section's name, whether or not the section is loaded. */
static const Rule rules[] = {
    {".note", TAKE_NOTHING},
    {".gnu_debug", TAKE_NOTHING},
    {".dynstr", TAKE_NOTHING},
    {".hash", TAKE_NOTHING},
    {".gnu.hash", TAKE_NOTHING},
    {".gnu.version", TAKE_NOTHING},
    {".nv.merc.", TAKE_NOTHING}, /* a second encoding of a cubin, with its debug sections */
    {".eh_frame", TAKE_SIZE, PART_HOST},
    {".nvFatBinSegment", TAKE_SIZE, PART_DEVICE},
    {".nv_fatbin", TAKE_FATBIN, PART_DEVICE},
    {"__nv_relfatbin", TAKE_FATBIN, PART_DEVICE},
    {".hip_fatbin", TAKE_BYTES, PART_DEVICE},
    {".nv.info.", TAKE_SIZE, PART_DEVICE}, /* a kernel's attributes, with symbols' numbers */
    {".gcc_except_table", TAKE_BYTES, PART_HOST},
    {".got", TAKE_BYTES, PART_HOST},
    {".init_array", TAKE_BYTES, PART_HOST},
    {".fini_array", TAKE_BYTES, PART_HOST},
    /* Code that waits for a later compilation: link-time optimisation, Rust's generics. */
    {".gnu.lto_", TAKE_UNNAMED, PART_HOST},
    {".llvm.lto", TAKE_BYTES, PART_HOST},
    {".rmeta", TAKE_BYTES, PART_HOST},
};

typedef struct {
    guint64 start, end;
} Range;

typedef struct {
    const Content *content;
    const ElfFile *file;
    Range code;    /* addresses, in a linked file */
    Range movable; /* from the first fatbin to the last read-only section */
} Reader;

static Rule rule_for(const Section *section)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (g_str_has_prefix(section->name, rules[i].prefix))
            return rules[i];
    }
    guint64 flags = section->header.sh_flags;
    return (Rule){"", flags & SHF_ALLOC ? TAKE_BYTES : TAKE_NOTHING,
                  flags & SHF_EXECINSTR ? PART_HOST : PART_DATA};
}

static void range_extend(Range *range, const GElf_Shdr *header)
{
    if (!range->end)
        range->start = header->sh_addr;
    range->end = header->sh_addr + header->sh_size;
}

static bool range_holds(Range range, guint64 address)
{
    return address >= range.start && address < range.end;
}

static void find_ranges(Reader *reader)
{
    for (size_t i = 0; i < reader->file->section_count; i++) {
        const Section *section = &reader->file->sections[i];
        const GElf_Shdr *header = &section->header;
        if (!header->sh_addr || (header->sh_flags & SHF_WRITE))
            continue;
        if (header->sh_flags & SHF_EXECINSTR)
            range_extend(&reader->code, header);
        else if (reader->movable.end || rule_for(section).treatment == TAKE_FATBIN)
            range_extend(&reader->movable, header);
    }
}

static guint64 unless_movable(const Reader *reader, guint64 address)
{
    return range_holds(reader->movable, address) ? 0 : address;
}

static bool is_local(const Symbol *symbol)
{
    return GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL;
}

static void read_symbols(const Reader *reader, const Section *table)
{
    Symbol symbol;
    for (size_t i = 1; elf_file_symbol(reader->file, table, i, &symbol); i++) {
        const GElf_Sym *entry = &symbol.entry;
        if (is_local(&symbol) || strstr(symbol.section->name, "debug"))
            continue;
        Part part = entry->st_shndx == SHN_UNDEF ? PART_HOST : rule_for(symbol.section).part;
        content_note(reader->content, part, "symbol %s %x %x %s+%" PRIx64 " %" PRIx64, symbol.name,
                     entry->st_info, entry->st_other, symbol.section->name,
                     unless_movable(reader, entry->st_value), entry->st_size);
    }
}

/* In an object file, a relocation counts towards the Part of the section that it patches. In a
 * linked file, whose relocations are loaded, it counts towards the Part of what it points at. */
static void read_relocations(const Reader *reader, const Section *table)
{
    const Section *symbols = elf_file_section(reader->file, table->header.sh_link);
    const Section *patched = elf_file_section(reader->file, table->header.sh_info);
    bool loaded = table->header.sh_flags & SHF_ALLOC;
    Rule rule = rule_for(patched);
    if (!loaded && rule.treatment == TAKE_NOTHING)
        return;

    GElf_Rela relocation;
    for (size_t i = 0; elf_file_relocation(table, i, &relocation); i++) {
        Symbol symbol = {"", .section = elf_file_section(reader->file, 0)};
        elf_file_symbol(reader->file, symbols, GELF_R_SYM(relocation.r_info), &symbol);
        bool local = is_local(&symbol);
        guint64 target = relocation.r_addend + (local ? symbol.entry.st_value : 0);
        if (loaded)
            rule.part = !local || range_holds(reader->code, target) ? PART_HOST : PART_DATA;
        content_note(reader->content, rule.part, "patch %s+%" PRIx64 " %" PRIx64 " %s+%" PRIx64,
                     patched->name, relocation.r_offset, GELF_R_TYPE(relocation.r_info),
                     local ? symbol.section->name : symbol.name, unless_movable(reader, target));
    }
}

static void read_dynamic(const Reader *reader, const Section *table)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(elf_getdata(table->handle, NULL), i, &entry); i++) {
        gint64 tag = entry.d_tag;
        if (tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH)
            content_note(reader->content, PART_HOST, "dynamic %d %" PRIx64 " %s", i, tag,
                         elf_file_string(reader->file, table, entry.d_un.d_val));
        else if (tag == DT_FLAGS || tag == DT_FLAGS_1)
            content_note(reader->content, PART_HOST, "dynamic %" PRIx64 " %" PRIx64, tag,
                         entry.d_un.d_val);
    }
}

static bool read_contents(const Content *content, const Section *section, GError **error)
{
    Rule rule = rule_for(section);
    if (rule.treatment == TAKE_FATBIN && !content->device)
        return content_read_fatbin(content, section->bytes, error);
    if (rule.treatment == TAKE_NOTHING)
        return true;
    const char *name = rule.treatment == TAKE_UNNAMED ? rule.prefix : section->name;
    if (rule.treatment == TAKE_SIZE || !section->bytes.size)
        content_note(content, rule.part, "%s size %" PRIx64, name, section->header.sh_size);
    else
        content_add(content, rule.part, name, section->bytes);
    return true;
}

static bool read_section(const Reader *reader, const Section *section, GError **error)
{
    guint32 type = section->header.sh_type;
    if (type == SHT_DYNSYM || (type == SHT_SYMTAB && reader->file->header.e_type == ET_REL))
        read_symbols(reader, section);
    else if (type == SHT_RELA || type == SHT_REL)
        read_relocations(reader, section);
    else if (type == SHT_DYNAMIC)
        read_dynamic(reader, section);
    else
        return read_contents(reader->content, section, error);
    extent_release(section->bytes);
    return true;
}

/* From the full table or, in a stripped file, from that of its exports. */
static void visit_functions(const Content *content, const ElfFile *file)
{
    const Section *table = NULL;
    for (size_t i = 0; i < file->section_count; i++) {
        guint32 type = file->sections[i].header.sh_type;
        if (type == SHT_SYMTAB || (type == SHT_DYNSYM && !table))
            table = &file->sections[i];
    }
    Symbol symbol;
    for (size_t i = 1; table && elf_file_symbol(file, table, i, &symbol); i++) {
        const GElf_Sym *entry = &symbol.entry;
        if (GELF_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_shndx != SHN_UNDEF)
            content->visit(symbol.name, content->device, entry->st_size, content->data);
    }
}

bool content_read_elf(const Content *content, Extent bytes, GError **error)
{
    g_auto(ElfFile) file = {0};
    if (!elf_file_open(&file, bytes, error))
        return false;
    Content inner = *content;
    if (!inner.device && (file.header.e_machine == EM_CUDA || file.header.e_machine == EM_AMDGPU))
        inner.device = "device";
    if (inner.visit)
        visit_functions(&inner, &file);
    if (inner.visit_cubin && file.header.e_machine == EM_CUDA)
        inner.visit_cubin(bytes, inner.data);
    if (!file.section_count)
        content_add(&inner, PART_HOST, "", bytes);

    Reader reader = {&inner, &file};
    find_ranges(&reader);
    content_note(&inner, PART_HOST, "ELF %x %x %" PRIx64, file.header.e_type, file.header.e_machine,
                 file.header.e_entry);
    for (size_t i = 1; i < file.section_count; i++) {
        if (!read_section(&reader, &file.sections[i], error))
            return false;
    }
    return true;
}
