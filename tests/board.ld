/* QEMU's mps3-an547. The processor starts from the two words at 0, and all else is in the large memory. */
PHDRS { reset PT_LOAD; table PT_LOAD; program PT_LOAD; }
SECTIONS {
  .reset 0 : { KEEP(*(.reset)) } :reset
  .table 0x60000000 : { *(.table) } :table
  . = 0x68000000;
  .text : { *(.text .text.*) } :program
  .data : { *(.rodata .rodata.* .data .data.*) }
  .bss : { *(.bss .bss.* COMMON) }
  /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
