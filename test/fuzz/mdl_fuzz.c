/* Any bytes, as an .mdl model, give YAML that parses or a refusal with the file's name. */
#include <sys/mman.h>
#include <unistd.h>
#include <yaml.h>

#include "admitctl/matlab/simulink/formats.h"
#include "admitctl/matlab/simulink/import_model.h"
#include "base/file.h"
#include "fuzz/fuzzing.h"

/* A block's name that escaped from its comment would add to these, or spoil the syntax. */
static void promise_only_sections(const struct buffer *text)
{
    yaml_parser_t parser;
    yaml_event_t event;
    long scalars = 0, sections = 0;
    PROMISE(yaml_parser_initialize(&parser));
    yaml_parser_set_input_string(&parser, (const unsigned char *)text->data, text->size);
    for (bool ended = false; !ended; yaml_event_delete(&event)) {
        PROMISE(yaml_parser_parse(&parser, &event));
        ended = event.type == YAML_STREAM_END_EVENT;
        if (event.type == YAML_SCALAR_EVENT) {
            scalars++;
            sections += !strcmp((const char *)event.data.scalar.value, "actuator");
        }
    }
    yaml_parser_delete(&parser);
    PROMISE(sections > 0 && scalars == (sections == 1 ? 15 : 17 * sections));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("mdl", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    PROMISE(write_all(fd, data, size));

    struct error error;
    struct model_tree tree = {0};
    struct script_workspace variables = {0};
    struct buffer yaml = {0}, notes = {0};
    workspace_assign(&variables, "w", "150", 1);
    if (mdl_read(path, &tree, &error) &&
        import_model(&(struct model_import){path, NULL, &variables, &yaml, &notes}, &tree, &error))
        promise_only_sections(&yaml);
    else
        PROMISE(strncmp(error.text, path, strlen(path)) == 0);
    model_free(&tree);
    workspace_free(&variables);
    buffer_free(&yaml);
    buffer_free(&notes);
    close(fd);
    return 0;
}
