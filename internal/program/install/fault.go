package install

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of an install's faults.
const (
	UnknownKey     fault.Code = "unknown-key"
	WrongType      fault.Code = "wrong-type"
	BadValue       fault.Code = "bad-value"
	Missing        fault.Code = "missing"
	Ignored        fault.Code = "ignored"
	Unread         fault.Code = "unread"
	BadPlatform    fault.Code = "platform"
	BadPool        fault.Code = "pool"
	BadCapability  fault.Code = "capability"
	BadNetwork     fault.Code = "network"
	BadFamily      fault.Code = "family"
	BadVIP         fault.Code = "virtual-address"
	BadRendezvous  fault.Code = "rendezvous"
	HostCount      fault.Code = "host-count"
	BadHostname    fault.Code = "hostname"
	Repeated       fault.Code = "repeated"
	MACTable       fault.Code = "mac-table"
	DiskHint       fault.Code = "disk-hint"
	OutsideNetwork fault.Code = "outside-network"
	Unreachable    fault.Code = "unreachable"
	MirrorSource   fault.Code = "mirror-source"
	MirrorLogin    fault.Code = "mirror-login"
	MirrorTrust    fault.Code = "mirror-trust"
	BadProxy       fault.Code = "proxy"
)

// draft is a fault that has just been recorded. It is valid until the next one is.
type draft struct {
	*fault.Fault
	target *target.Set
}

// on limits the fault to the releases that have a behaviour. The older ones only fail to check it.
func (d draft) on(behaviour string) draft {
	d.Age = fault.Invalid
	return d.onlyOn(behaviour)
}

// onlyOn limits the fault to the releases that have a behaviour. It works on the others.
func (d draft) onlyOn(behaviour string) draft { return d.where(behaviours.Get(behaviour).In) }

// before limits the fault to the releases that lack a feature.
func (d draft) before(feature string) {
	d.Age = fault.TooNew
	d.where(func(r target.Release) bool { return !behaviours.Get(feature).In(r) })
}

func (d draft) where(fails func(target.Release) bool) draft {
	d.Reach = new(d.target.OnRelease(fails))
	d.Effect += d.Reach.Where
	return d
}

// unsure is for what something outside the files may put right.
func (d draft) unsure() draft { return d.unsureIf(true) }

func (d draft) unsureIf(doubted bool) draft {
	if doubted {
		d.Doubted(fault.Unsure)
	}
	return d
}

// fail records a fault that stops the install.
func (k *checker) fail(code fault.Code, at source.Span, message, effect, hint string) draft {
	k.faults = append(k.faults, fault.Fault{Code: code, At: at, Outcome: fault.Fails, Message: message, Effect: effect, Hint: hint})
	return draft{&k.faults[len(k.faults)-1], k.in.Target}
}

// warn records a setting that does not do what was meant.
func (k *checker) warn(code fault.Code, at source.Span, message, effect, hint string) draft {
	d := k.fail(code, at, message, effect, hint)
	d.Outcome = fault.Unintended
	return d
}

// blame is fail for a setting, which may be a stand-in that a script replaces.
func (k *checker) blame(code fault.Code, v Value, message, effect, hint string) draft {
	d := k.fail(code, v.At(), message, effect, hint)
	if v.isStandIn() {
		d.Doubted(k.doubtOfScript())
	}
	return d
}

// doubtOfScript says how likely it is that a file is used as it stands, and no script completes it first.
func (k *checker) doubtOfScript() fault.Doubt {
	if k.in.Install {
		return fault.Unsure
	}
	return fault.Unlikely
}

// doubtOfOverlay says how likely it is that an overlay adds what an object lacks, or that it is only a sample.
func (k *checker) doubtOfOverlay() fault.Doubt {
	if k.in.Kustomized || k.in.Complete {
		return fault.Sure
	}
	return fault.Unlikely
}

// refuse records what is refused at once.
func (k *checker) refuse(code fault.Code, v Value, message, hint string) draft {
	if k.Method == Hub {
		return k.blame(code, v, message, "the hub refuses it, and does not install the cluster", hint)
	}
	return k.blame(code, v, message, "openshift-install refuses it", hint)
}

// reject records what the installer lets through, and the assisted service refuses.
func (k *checker) reject(code fault.Code, v Value, message, hint string) draft {
	if k.Method == Hub {
		return k.refuse(code, v, message, hint)
	}
	return k.blame(code, v, message, "the hosts boot, but the service on the rendezvous host refuses to register the cluster", hint)
}

// waits is the effect of a validation of the assisted service that never passes.
func waits(validation string) string {
	return "the hosts boot, but the validation " + validation + " fails, and the install waits without end"
}
