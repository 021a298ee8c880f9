# For scripts/check-arm64. run_cases names its objects, so that a cross build needs only libc.

ENGINE_SOURCES := $(call sources_in,$(addprefix daemon/,base schema model engine))

$(BUILD)/test/arm64/write_cases: $(call objects,test/arm64/write_cases.c test/arm64/cases.c \
		test/arm64/random_arm.c test/support/random.c test/support/random_config.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $(ADMITD_LIBS)

$(BUILD)/test/arm64/run_cases: $(call objects,test/arm64/run_cases.c test/arm64/cases.c \
		test/arm64/unit_inputs.c test/support/random.c \
		test/support/random_inputs.c test/support/fingerprint.c $(ENGINE_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -lm
