// Package generated writes the tables. Without one a generator has nothing to go on with, so a failure ends it.
package generated

import (
	"log"
	"os"
	"path/filepath"
)

// Write writes one table.
func Write(name, table string) {
	if err := os.WriteFile(name, []byte(table), 0o644); err != nil {
		log.Fatal(err)
	}
}

// WriteAll writes tables, by their paths from a folder.
func WriteAll(folder string, tables map[string]string) {
	for name, table := range tables {
		Write(filepath.Join(folder, name), table)
	}
}
