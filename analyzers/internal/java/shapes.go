package java

import (
	"github.com/goregraph/goregraph/analyzers/internal/resolve"
)

// outside is a class as digests name it.
type outside struct {
	// identity tells the class from all others, from one scan to the next.
	identity resolve.Digest
	// shape digests all that can be read by following pointers from the class, its members aside:
	// its heading, and those of the classes that it names there or lies in, and so on.
	shape resolve.Digest
	// isHidden says that it is or lies in a local class, which no other file can name.
	isHidden bool
	// visit is its place on the stack of a shaping, from 1 on, or isShaped.
	visit int32
}

const isShaped = -1

func (u *unit) identifyClasses() {
	if !u.isLibrary() {
		u.place = u.identity.Text(u.root).Text(u.module.dir).Flag(u.isTest)
	}
	u.place = u.place.Text(u.pkg)
	namesakes := map[resolve.Digest]int{}
	for _, c := range u.classes {
		around := u.place
		if c.isHidden = c.decl.Is(local); c.outer != nil {
			around, c.isHidden = c.outer.identity, c.isHidden || c.outer.isHidden
		}
		named := around.Text(c.name).Flag(c.isHidden)
		c.identity = named.Number(namesakes[named])
		if namesakes[named]++; u.isLibrary() {
			c.shape, c.visit = c.identity, isShaped
		}
	}
}

// shaped returns the class's shape. Only a patch without tables leaves any to be worked out.
func (c *class) shaped() resolve.Digest {
	if c.visit != isShaped {
		new(shaping).walk(c)
	}
	return c.shape
}

// shaping is Tarjan's search for the classes that lead to each other, as in "A extends B<A>".
type shaping struct{ stack []*class }

// walk returns the lowest place on the stack that a class leads to.
func (s *shaping) walk(c *class) int32 {
	s.stack = append(s.stack, c)
	c.visit = int32(len(s.stack))
	lowest, beyond := c.visit, resolve.Digest(0)
	follow := func(next *class) resolve.Digest {
		if next.visit == 0 {
			lowest = min(lowest, s.walk(next))
		}
		if next.visit == isShaped {
			beyond += next.shape
		} else {
			lowest = min(lowest, next.visit)
		}
		return next.identity
	}
	d := c.identity.Number(int(c.decl.Kind)).Number(int(c.decl.Flags))
	d = withType(withTypes(withBounds(d, c.params, follow), c.supers, follow), c.unit.object, follow)
	if c.outer != nil {
		d = d.With(follow(c.outer))
	}
	if c.shape = d.With(beyond); lowest == c.visit {
		var sum resolve.Digest
		circle := s.stack[lowest-1:]
		for _, member := range circle {
			sum += member.shape
		}
		for _, member := range circle {
			member.shape, member.visit = sum.With(member.identity), isShaped
		}
		s.stack = s.stack[:lowest-1]
	}
	return lowest
}

// withType adds a type to a digest. A variable's bounds belong to the digest of what declares it.
func withType(d resolve.Digest, t *jtype, ofClass func(*class) resolve.Digest) resolve.Digest {
	if t == nil {
		return d.Number(0)
	}
	switch d = d.Number(int(t.kind) | int(t.primitive)<<8 | int(t.slot)<<16); t.kind {
	case kindPrimitive, kindVariable:
		return d
	case kindArray, kindWildcard:
		return withType(d.Flag(t.lower).Flag(t == anyType), t.elem, ofClass)
	case kindClass:
		d = d.With(ofClass(t.class))
	default:
		d = d.Text(t.name)
	}
	return withTypes(d, t.args, ofClass)
}

func withTypes(d resolve.Digest, types []*jtype, ofClass func(*class) resolve.Digest) resolve.Digest {
	for _, t := range types {
		d = withType(d, t, ofClass)
	}
	return d.Number(len(types))
}

func withBounds(d resolve.Digest, variables []*jtype, ofClass func(*class) resolve.Digest) resolve.Digest {
	for _, variable := range variables {
		d = withTypes(d, variable.args, ofClass)
	}
	return d.Number(len(variables))
}
