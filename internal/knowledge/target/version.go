// Package target knows the releases of OpenShift and the versions of a node's
// components, and holds the set of them that an input may run on.
package target

import (
	"fmt"
	"strconv"
	"strings"
)

// Release is an OpenShift release as major*100+minor, so 4.16 is 416.
type Release int

func (r Release) String() string { return strconv.Itoa(int(r/100)) + "." + strconv.Itoa(int(r%100)) }

// Kubelet is a minor version of Kubernetes 1.
type Kubelet int

// The kubelet versions that the tables cover.
const (
	OldestKubelet Kubelet = 11
	NewestKubelet Kubelet = 37
)

func (k Kubelet) String() string { return "1." + strconv.Itoa(int(k)) }

// Spec is an Ignition spec version as major*10+minor, so 3.2.0 is 32.
type Spec int

func (s Spec) String() string { return strconv.Itoa(s.Major()) + "." + strconv.Itoa(int(s%10)) + ".0" }

// Major returns 2 or 3.
func (s Spec) Major() int { return int(s / 10) }

// OS is an operating system that boots with Ignition.
type OS string

// The operating systems.
const (
	RHCOS   OS = "rhcos"
	FCOS    OS = "fcos"
	Flatcar OS = "flatcar"
)

func (o OS) String() string {
	return map[OS]string{RHCOS: "RHCOS", FCOS: "Fedora CoreOS", Flatcar: "Flatcar"}[o]
}

// Stage is when a manifest reaches the cluster.
type Stage string

// The stages.
const (
	Install Stage = "install"
	Day2    Stage = "day2"
)

// majorMinor reads 4.16, v4.16 or 4.16.3-rc.1.
func majorMinor(s string) (major, minor int, ok bool) {
	first, rest, hasMinor := strings.Cut(strings.TrimPrefix(s, "v"), ".")
	if !hasMinor {
		return 0, 0, false
	}
	second, _, _ := strings.Cut(rest, ".")
	major, majorErr := strconv.Atoi(first)
	minor, minorErr := strconv.Atoi(second)
	return major, minor, majorErr == nil && minorErr == nil && major >= 0 && major < 100 && minor >= 0 && minor < 100
}

// ParseRelease reads an OpenShift version such as 4.16 or 4.16.3.
func ParseRelease(s string) (Release, error) {
	major, minor, ok := majorMinor(s)
	if release := Release(major*100 + minor); ok && release >= 401 {
		return release, nil
	}
	return 0, fmt.Errorf("%q is not an OpenShift release from 4.1 on, such as 4.16", s)
}

// ParseKubelet reads a Kubernetes version such as 1.29 or v1.29.4.
func ParseKubelet(s string) (Kubelet, error) {
	if major, minor, ok := majorMinor(s); ok && major == 1 && Kubelet(minor) >= OldestKubelet {
		return Kubelet(minor), nil
	}
	return 0, fmt.Errorf("%q is not a kubelet version from %s on, such as 1.29", s, OldestKubelet)
}

// ParseSpec reads an Ignition spec version such as 3.2 or 3.2.0.
func ParseSpec(s string) (Spec, error) {
	if major, minor, ok := majorMinor(s); ok && minor < 10 {
		return Spec(major*10 + minor), nil
	}
	return 0, fmt.Errorf("%q is not an Ignition spec version", s)
}
