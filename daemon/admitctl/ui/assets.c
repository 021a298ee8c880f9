#include "admitctl/ui/assets.h"

#include <string.h>

#include "base/macros.h"

#ifndef DYGRAPHS
#define DYGRAPHS "/usr/share/javascript/dygraphs/dygraph.min.js"
#endif

/* clang-format off */
#define FOR_EACH_MODULE(DO) \
    DO(api) DO(arm) DO(arm_scene) DO(chart) DO(diagram) DO(dom) DO(draft) DO(feed) DO(fields) \
    DO(format) DO(geometry) DO(kinds) DO(link) DO(main) DO(overview) DO(panels) DO(preview) \
    DO(records) DO(scope) DO(scope_gestures) DO(scope_plots) DO(signal_list) DO(spectrum) \
    DO(table_editor) DO(trace) DO(trigger) DO(tuning) DO(tuning_review)
/* clang-format on */

/* The compiler does not see these files, so rules.mk names them as prerequisites. */
#define EMBED(name, file)                                                                          \
    extern const char ui_file_##name[] __attribute__((visibility("hidden")));                      \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl ui_file_" #name "\n"                                                           \
            "ui_file_" #name ":\n"                                                                 \
            ".incbin \"" file "\"\n"                                                               \
            ".byte 0\n"                                                                            \
            ".popsection");
#define PAGE "daemon/admitctl/ui/page/"
#define EMBED_MODULE(name) EMBED(name, PAGE #name ".js")
EMBED(index, PAGE "index.html")
EMBED(style, PAGE "style.css")
EMBED(dygraphs, DYGRAPHS)
FOR_EACH_MODULE(EMBED_MODULE)

#define SCRIPT "text/javascript; charset=utf-8"
#define LIST_MODULE(name) {"/" #name ".js", {SCRIPT, ui_file_##name}},
static const struct {
    const char *path;
    struct asset asset;
} files[] = {{"/", {"text/html; charset=utf-8", ui_file_index}},
             {"/style.css", {"text/css; charset=utf-8", ui_file_style}},
             {"/dygraphs.js", {SCRIPT, ui_file_dygraphs}},
             FOR_EACH_MODULE(LIST_MODULE)};

struct asset asset_at(const char *path)
{
    for (int i = 0; i < COUNT_OF(files); i++)
        if (strcmp(files[i].path, path) == 0)
            return files[i].asset;
    return (struct asset){0};
}
