"""Real Kafka brokers: the shared one, and one that a test may configure and stop."""

import json
import os
import socket
import subprocess
import uuid
from contextlib import closing, contextmanager

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from .shared import ROOT


class Broker:
    def __init__(self, address):
        self.address = address
        self.admin = KafkaAdminClient(bootstrap_servers=address)
        self.topics = []
        # A new broker makes its offsets topic on first use; only the consumer waits for that.
        with closing(KafkaConsumer(bootstrap_servers=address, group_id="first")) as client:
            client.committed(TopicPartition("first", 0))

    def topic(self, partitions=1, **configs):
        name = f"test-{uuid.uuid4().hex}"
        shape = {"num_partitions": partitions, "replication_factor": 1, "configs": configs}
        self.admin.create_topics({name: shape}, wait_for_metadata=True)
        self.topics.append(name)
        return name

    def send(self, topic, values, partition=None, **options):
        with closing(KafkaProducer(bootstrap_servers=self.address, **options)) as producer:
            encoded = (json.dumps(v).encode() if isinstance(v, dict) else v for v in values)
            receipts = [
                producer.send(topic, value, key=b"%d" % number, partition=partition)
                for number, value in enumerate(encoded)
            ]
            for receipt in receipts:
                receipt.get(30)

    def read(self, topic):
        with closing(KafkaConsumer(bootstrap_servers=self.address, fetch_max_wait_ms=50)) as client:
            partition = TopicPartition(topic, 0)
            client.assign([partition])
            client.seek_to_beginning()
            end = client.end_offsets([partition])[partition]
            messages = []
            while len(messages) < end:
                messages += client.poll(200).get(partition, [])
        return messages

    def committed(self, group):
        return sum(at.offset for at in self.admin.list_group_offsets(group)[group].values())

    def members(self, group):
        return [
            member["member_id"] for member in self.admin.describe_groups([group])[group]["members"]
        ]

    def close(self):
        if self.topics:
            self.admin.delete_topics(self.topics)
        self.admin.close()


def shared_address():
    return os.environ.get("NAMYAB_TEST_KAFKA") or pytest.skip(
        "needs a Kafka broker (deploy/services/kafka.sh start, and set NAMYAB_TEST_KAFKA)"
    )


@pytest.fixture(scope="module")
def broker():
    with closing(Broker(shared_address())) as broker:
        yield broker


def free_ports(count):
    """The first of `count` free ports in a row, below those that clients are given."""
    for first in range(20_000 + os.getpid() % 1000 * 10, 32_000, 10):
        sockets = [socket.socket() for _ in range(count)]
        try:
            for offset, one in enumerate(sockets):
                one.bind(("127.0.0.1", first + offset))
            return first
        except OSError:
            continue
        finally:
            for one in sockets:
                one.close()
    raise RuntimeError("no free ports")


@contextmanager
def own_broker(folder, port, properties):
    shared_address()  # Where that one runs, Java and Kafka are installed.
    (folder / "extra.properties").write_text(properties)
    script = ROOT / "deploy/services/kafka.sh"
    try:
        subprocess.run([script, "start", folder, str(port)], check=True, cwd=ROOT)
        yield
    finally:
        subprocess.run([script, "stop", folder], check=True, cwd=ROOT)


def self_signed(folder):
    """A certificate for `localhost`, and its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    subprocess.run(
        [*command.split(), "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    return cert, key
