# scripts/fuzz builds these, with clang and a BUILD of their own.

.PHONY: fuzzers
fuzzers: $(patsubst %.c,$(BUILD)/%,$(wildcard test/fuzz/*_fuzz.c))

$(BUILD)/test/%_fuzz: $(BUILD)/obj/test/%_fuzz.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(ADMITD_LIBS) $(ADMITCTL_LIBS)
