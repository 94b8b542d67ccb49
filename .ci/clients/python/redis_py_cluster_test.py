import os
import unittest

import redis
from redis.crc import key_slot

URL = os.environ["FOLLOWER_URL"]
LEADER_PORT = int(os.environ["LEADER_PORT"])


class RedisPyClusterTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(redis.RedisCluster.from_url(URL))
        self.client.flushall()

    def test_finds_the_leader_and_its_replicas(self):
        self.assertEqual([node.port for node in self.client.get_primaries()], [LEADER_PORT])
        self.assertEqual(len(self.client.get_replicas()), 2)
        self.assertEqual(self.client.cluster_info()["cluster_state"], "ok")
        self.assertEqual(len(self.client.cluster_nodes()), 3)
        self.assertEqual(len(self.client.cluster_shards()), 1)

    def test_slots_are_those_of_redis(self):
        for key in [b"", b"foo", b"{user}.a", b"a{}{b}", b"a{{b}}", b"a{b", b"}a{", b"\xff\x80"]:
            self.assertEqual(self.client.cluster_keyslot(key), key_slot(key), key)

    def test_commands_and_pipelines(self):
        self.client.mset_nonatomic({f"key:{i}": i for i in range(100)})
        with self.client.pipeline() as pipeline:
            for i in range(100):
                pipeline.incr(f"key:{i}")
            self.assertEqual(pipeline.execute(), list(range(1, 101)))
        self.assertEqual(len(set(self.client.scan_iter())), 100)

    def test_replicas_read_the_latest_write(self):
        balancing = redis.cluster.LoadBalancingStrategy.ROUND_ROBIN_REPLICAS
        with redis.RedisCluster.from_url(URL, load_balancing_strategy=balancing) as reader:
            for i in range(20):
                self.client.set("k", i)
                self.assertEqual(int(reader.get("k")), i)


if __name__ == "__main__":
    unittest.main()
