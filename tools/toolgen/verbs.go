package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math"
	"regexp"
)

// verb is a subcommand of one of systemd's programs. Its limits count the verb itself, and are anyNumber where there is none.
type verb struct {
	name        string
	least, most uint32
}

const anyNumber = math.MaxUint32

func (v verb) String() string {
	text := v.name + "=0.."
	if v.least != anyNumber && v.least > 0 {
		text = fmt.Sprint(v.name, "=", v.least-1, "..")
	}
	if v.most != anyNumber {
		text += fmt.Sprint(v.most - 1)
	}
	return text
}

var verbName = regexp.MustCompile(`^[a-z][a-z0-9-]+$`)

// verbsOf finds the array of struct Verb in a 64-bit program, since its help leaves out the old names that it still takes.
// An item is a name, two limits, flags and a function.
func verbsOf(program string) (verbs []verb, err error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	constants, texts, code := file.Section(".data.rel.ro"), file.Section(".rodata"), file.Section(".text")
	items, err := constants.Data()
	if err != nil {
		return nil, err
	}
	names, err := texts.Data()
	if err != nil {
		return nil, err
	}
	const size, mostOperands = 32, 16
	order := file.ByteOrder
	isLimit := func(n uint32) bool { return n == anyNumber || n <= mostOperands }
	for ; len(items) >= size; items = items[8:] {
		name, function := order.Uint64(items)-texts.Addr, order.Uint64(items[24:])-code.Addr
		v := verb{least: order.Uint32(items[8:]), most: order.Uint32(items[12:])}
		if name >= texts.Size || function >= code.Size || !isLimit(v.least) || !isLimit(v.most) || v.most == 0 {
			continue
		}
		if text, _, _ := bytes.Cut(names[name:], []byte{0}); verbName.Match(text) {
			v.name = string(text)
			verbs = append(verbs, v)
		}
	}
	return verbs, nil
}
