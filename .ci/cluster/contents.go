package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"strings"
)

// Writes whose outcome only the leader can know, or that make and drop the parts of large values.
// A # stands for a random number, and #* for many.
var unpredictableWrites = []string{
	"SADD set #*", "SPOP set 20", "SUNIONSTORE union set", "ZUNIONSTORE sorted 2 sorted set", "ZPOPMIN sorted 30",
	"RPUSH list #*", "LTRIM list -500 -1", "XADD stream MAXLEN 300 * #*", "SETRANGE chunked #0 #", "DEL union chunked",
}

var readsOfThose = []string{
	"SMEMBERS set", "SMEMBERS union", "ZRANGE sorted 0 -1 WITHSCORES", "LRANGE list 0 -1", "XRANGE stream - +", "GET chunked",
}

func writeUnpredictably(c *client, random *rand.Rand) error {
	var command []string
	for _, word := range strings.Fields(unpredictableWrites[random.Intn(len(unpredictableWrites))]) {
		if word == "#*" {
			for range 40 {
				command = append(command, strconv.Itoa(random.Intn(5000)))
			}
		} else {
			command = append(command, strings.Replace(word, "#", strconv.Itoa(1+random.Intn(5000)), 1))
		}
	}
	_, err := c.call(command...)
	if _, isReply := err.(errorReply); isReply && !hasPrefix(err, "TRYAGAIN") && !hasPrefix(err, "UNKNOWN") {
		fail("%s got %v", command[0], err)
	}
	return err
}

// digest sums up the member's own store, which its reads are answered from, whatever the order of a scan.
func (m *member) digest() (keyCount int, sum uint64) {
	add := func(name string, value any) {
		hash := sha256.Sum256(fmt.Append(nil, name, "=", value))
		sum += binary.LittleEndian.Uint64(hash[:])
	}
	for _, read := range append(readsOfThose, "HGETALL "+registers) {
		add(read, m.insist(strings.Fields(read)...))
	}
	for cursor := "0"; ; {
		page := m.insist("SCAN", cursor, "COUNT", "5000").([]any)
		command := []string{"MGET"}
		for _, key := range page[1].([]any) {
			command = append(command, key.(string))
		}
		if len(command) > 1 {
			for i, value := range m.insist(command...).([]any) {
				add(command[i+1], value)
				keyCount++
			}
		}
		if cursor = page[0].(string); cursor == "0" {
			return keyCount, sum
		}
	}
}

func checkEqualContents() {
	awaitAll()
	keyCount, sum := members[0].digest()
	for _, m := range members[1:] {
		if otherCount, otherSum := m.digest(); otherCount != keyCount || otherSum != sum {
			fail("%s (%d keys) and %s (%d keys) differ", members[0].id, keyCount, m.id, otherCount)
		}
	}
	// A member that notices a difference heals itself, which would hide it from the comparison.
	for _, m := range members {
		log, err := os.ReadFile(m.folder + ".log")
		check(err)
		if strings.Contains(string(log), "serves nothing until") {
			fail("%s could not apply an entry", m.id)
		}
		if recopies := strings.Count(string(log), "in place of its own store"); recopies > m.plantedRecopies {
			fail("%s recopied the store %d times, and had reason to %d times", m.id, recopies, m.plantedRecopies)
		}
	}
	say("all %d members hold the same %d keys", len(members), keyCount)
}
