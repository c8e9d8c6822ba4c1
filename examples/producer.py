"""Sends articles to a topic that `namyab watch` follows. Needs only kafka-python.

python examples/producer.py 127.0.0.1:9092 news < articles.jsonl
"""

import json
import sys

from kafka import KafkaProducer

broker, topic = sys.argv[1:]
producer = KafkaProducer(bootstrap_servers=broker, acks="all", compression_type="gzip")
receipts = []
for line in sys.stdin.buffer:
    if line.strip():
        article = json.loads(line)  # in a scraper: {"url": ..., "title": ..., "body": ...}
        # With one key, all revisions of an article go to one partition, and stay in order.
        key = str(article.get("id") or article.get("url") or "").encode() or None
        value = json.dumps(article, ensure_ascii=False).encode()
        receipts.append(producer.send(topic, value, key))
producer.flush()
for receipt in receipts:
    receipt.get()  # raises if the broker did not take the message
producer.close()
print(f"{len(receipts)} sent", file=sys.stderr)
