/* Go's initialiser leaves .init_array, so loading starts nothing. runtime_linux.c runs it when it is wanted. */
SECTIONS {
    .go_init : ALIGN(8) {
        HIDDEN(cpf_go_init = .);
        KEEP(*go.o(.init_array))
        HIDDEN(cpf_go_init_end = .);
    }
} INSERT BEFORE .dynamic;
