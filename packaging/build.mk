# The monitor finds its agents from its own path, so only the library's folder can be chosen apart.
LIBDIR ?= $(PREFIX)/lib
# Through the environment, where a space or a quote in a path needs no care.
export PREFIX LIBDIR DESTDIR

.PHONY: install uninstall dist deb test-install
install: all
	@packaging/install add $(VERSION) $(B) $(PRODUCTS:$(B)/%=%)

uninstall:
	@packaging/install remove $(VERSION) $(B) $(PRODUCTS:$(B)/%=%)

dist:
	@mkdir -p $(B)
	git archive --prefix=gctop-$(VERSION)/ -o $(B)/gctop-$(VERSION).tar.gz HEAD

# From a copy, which Debian's tools build with their own flags and want debian/ at the top of.
deb:
	rm -rf $(B)/deb && mkdir -p $(B)/deb/source
	cp -R Makefile $(wildcard README.md docs) contrib man packaging runtime src tests ui packaging/debian \
	    $(B)/deb/source
	cd $(B)/deb/source && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	rm -rf $(B)/deb/source
	@echo 'To install: sudo apt install $(abspath $(B))/deb/*.deb'

# Not among the programs of `make test`, because it builds everything twice over.
INSTALL_TEST := $(B)/tests/install/install
$(INSTALL_TEST): $(call objects,tests/install/install.c) $(B)/obj/libsupport.a
	@mkdir -p $(@D)
	$(LINK) $(call libs,cmocka jansson) -lm

test-install: $(INSTALL_TEST) $(addprefix $(B)/tests/workloads/,native/steady jvm/steady.class)
	@$(RUN_TESTS) $(INSTALL_TEST)
