// Package check holds what the checks of all formats share: the file that is
// being read, the ways to record a fault, readers for lines, INI, TOML, JSON
// and YAML, and the tables of known keys.
package check
