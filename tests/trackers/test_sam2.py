import numpy as np
import pytest

from figtrack import InputError, Region, create_tracker
from figtrack.core.region import tight_box
from figtrack.datasets.synthetic import Scene
from figtrack.metrics.overlap import mask_iou

pytestmark = pytest.mark.needs("transformers")


def test_blockwise_attention_against_torch(monkeypatch):
    import torch

    from figtrack.trackers.sam2 import attention

    monkeypatch.setattr(attention, "SCORES_PER_BLOCK", 1)
    query, key, value = torch.randn(3, 2, 2, 600, 16, generator=torch.Generator().manual_seed(0))
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value).transpose(1, 2)
    assert torch.allclose(attention.blockwise(None, query, key, value, scaling=0.25)[0], expected, atol=1e-5)


def test_it_follows_a_figure_from_a_box():
    (first, first_truth), (second, second_truth) = Scene(length=2)
    tracker = create_tracker("sam2")
    assert mask_iou(tracker.start(first, Region(tight_box(first_truth))).mask, first_truth) > 0.8
    assert mask_iou(tracker.update(second).mask, second_truth) > 0.8


def test_from_a_mask_its_memory_is_bounded_and_forgetting_changes_nothing(monkeypatch):
    from figtrack.trackers.sam2.stream import CHECKPOINT, Stream, load_sam2

    clip = list(Scene(length=20))

    def follow():
        stream = Stream(load_sam2(CHECKPOINT, "auto", 128))
        stream.prompt(*clip[0])
        last = [stream.follow(frame) for frame, _ in clip[1:]][-1]
        return last, len(stream._session.output_dict_per_obj[0]["non_cond_frame_outputs"])

    logits, remembered = follow()
    monkeypatch.setattr(Stream, "_forget_the_unused", lambda self: None)
    unbounded_logits, everything = follow()
    assert (remembered, everything) == (16, 19)
    assert (logits > 0).any()
    assert np.array_equal(logits, unbounded_logits)


@pytest.mark.parametrize(("name", "key"), [("sam2", "checkpoint"), ("amct-cnn", "backbone")])
def test_a_folder_without_weights_is_named(name, key, tmp_path):
    frame, truth = Scene().render(0)
    with pytest.raises(InputError, match="Cannot load the checkpoint"):
        create_tracker(name, **{key: str(tmp_path)}).start(frame, Region.from_mask(truth))


def test_objects_share_each_frames_encoding_and_get_the_masks_that_they_would_alone(monkeypatch):
    from figtrack.trackers.sam2 import tracker as module
    from figtrack.trackers.sam2.stream import CHECKPOINT, load_sam2

    model, encoded = load_sam2(CHECKPOINT, "float32", 128), []
    encode = model.get_image_features
    monkeypatch.setattr(module, "load_sam2", lambda *_: model)
    monkeypatch.setattr(model, "get_image_features", lambda *a, **k: encoded.append(1) or encode(*a, **k))
    frames, truths = zip(*Scene(length=4), strict=True)
    starts = {1: (0, Region(tight_box(truths[0]))), 2: (1, Region.from_mask(np.roll(truths[1], 120, axis=1)))}

    joint = create_tracker("sam2")
    steps = [joint.step(f, {key: r for key, (at, r) in starts.items() if at == i}) for i, f in enumerate(frames)]
    assert len(encoded) == len(frames)
    alone = create_tracker("sam2")
    for key, (start, region) in starts.items():
        alone.start(frames[start], region)
        last = [alone.update(frame) for frame in frames[start + 1 :]][-1]
        assert np.array_equal(last.soft, steps[-1][key].soft)
