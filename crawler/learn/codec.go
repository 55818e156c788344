package learn

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/store"
)

// The first byte of a stored model. It goes up with any change to the features or their keys.
// The link model of an earlier one has other features, and is passed over.
const modelFormat = 3

// encode puts the classifier first. It is the largest part and changes least, and the store does not write again what is as it was.
func (m *Model) encode() ([]byte, error) {
	rest := m.learned
	rest.Classifier = nil
	data := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte{modelFormat}, uint32(len(m.learned.Classifier))))
	data.Write(m.learned.Classifier)
	err := gob.NewEncoder(data).Encode(&rest)
	return data.Bytes(), err
}

func (m *Model) decode(data []byte) error {
	if len(data) < 5 || data[0] == 0 || data[0] > modelFormat {
		return store.ErrNewerFormat
	}
	rest := bytes.NewBuffer(data[5:])
	m.learned = learned{Classifier: rest.Next(int(binary.BigEndian.Uint32(data[1:])))}
	if err := gob.NewDecoder(rest).Decode(&m.learned); err != nil {
		return err
	}
	if data[0] < modelFormat {
		m.Steering = m.priorSteering(m.cues())
	}
	m.Templates.Index.Rebuild()
	m.Opinions.Pages.Rebuild()
	m.Steering.Rebuild()
	if len(m.learned.Classifier) == 0 {
		return nil
	}
	classifier, err := classify.Unmarshal(m.learned.Classifier)
	if errors.Is(err, classify.ErrOtherRules) { // another release made it; the next training replaces it
		m.learned.Classifier, m.learned.History[len(m.learned.History)-1].Labelled = nil, -1
		return nil
	}
	if err != nil {
		return err
	}
	// After a change of method the stored classifier reads other terms, until the next training replaces it.
	m.classifier, m.analyzer = classifier, classifier.Analyzer()
	return nil
}
