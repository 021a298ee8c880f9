# export_source.c embeds the templates with .incbin, which the compiler's dependency lists miss.
$(call objects,daemon/admitctl/export_source.c): $(wildcard daemon/admitctl/templates/*.in)
