"""Small synthetic datasets in the benchmarks' layouts, and a tracker with every kind of fault, all from fixed seeds."""

import json

import numpy as np

from figtrack import Box, Region, Tracker
from support import picture, save, save_palette, square, write


class Wandering(Tracker):
    """Drifts to the right and out of the frame, and now and then reports nothing."""

    output = "box"

    def start(self, frame, target):
        self.first, self.index = target.box, 0
        return target

    def update(self, frame):
        self.index += 1
        x, y, width, height = self.first
        return (
            Region.empty() if self.index % 7 == 0 else Region(Box(x + 0.75 * self.index, y - 0.5, width + 0.5, height))
        )


class WanderingMask(Wandering):
    output = "mask"


def left_at(index):
    return 4 + index // 3


def vot_sequences(root, objects=1):
    """Polygons, masks with an absence, and rectangles with unknown frames. Several objects make it VOTS."""
    for name, length in {"polygons": 60, "masks": 45, "boxes": 30}.items():
        for index in range(length):
            save(root / name / f"color/{index + 1:08d}.jpg", picture(square(left_at(index))))
        for number in range(1, objects + 1):
            rows = [vot_row(name, index, left_at(index) + 22 * (number - 1)) for index in range(length)]
            write(root / name / (f"groundtruth_{number}.txt" if objects > 1 else "groundtruth.txt"), "\n".join(rows))
        write(root / name / "sequence", "channels.color=color/%08d.jpg\nfps=30\n")
        write(root / name / "occlusion.tag", "0\n1\n" if name == "masks" else "0\n")
        if objects == 1:
            anchors = {0: 1, 5: 1, length - 1: -1}
            write(root / name / "anchor.value", "".join(f"{anchors.get(index, 0)}\n" for index in range(length)))
        else:
            write(root / name / "groundtruth__ignore.txt", "10,8,9,7\n" * length)
            write(root / name / "evaluation.tag", "".join(f"{int(index % 5 != 0)}\n" for index in range(length)))
    write(root / "list.txt", "polygons\nmasks\nboxes\n")
    return root


def vot_row(kind, index, x):
    if kind == "polygons":
        return f"{x + 0.5},{12 + index % 4},{x + 13.4},8.5,{x + 17.5},{23 - index % 3},{x + 3.6},27.5"
    if kind == "masks":
        return "m0,0,0,0,0" if 12 <= index < 28 else f"m{x},10,16,16,3,10,{4 + index % 2},200,9,12"
    return {8: "0", 9: "nan,nan,nan,nan", 10: "1"}.get(index, f"{x - 0.5},10,16,15.5")


def got10k_split(home, whole=True):
    names = [f"GOT-10k_{home.name.title()}_00000{number}" for number in (1, 2)]
    for name, length in zip(names, (70, 12), strict=True):
        for index in range(length):
            save(home / name / f"{index + 1:08d}.jpg", picture(square(4)))
        rows = [f"{4 + index * 0.8:.4f},{-3 if index % 9 == 5 else 10},16,16\n" for index in range(length)]
        write(home / name / "groundtruth.txt", "".join(rows if whole else rows[:1]))
        if whole:
            for label, period in {"cover": 6, "absence": 4, "cut_by_image": 2}.items():
                write(home / name / f"{label}.label", "".join(f"{int(i % period != 3)}\n" for i in range(length)))
            write(home / name / "meta_info.ini", "[METAINFO]\nresolution: (64, 48)\n")
    write(home / "list.txt", "\n".join(names))
    return home.parent


def box_rows(length):
    """True boxes from 1, with one that touches 0 and one that is all zero."""
    rows = [f"{left_at(index) + 1},11,{15 + index % 3},17\n" for index in range(length)]
    rows[9], rows[16] = "0,11,16,16\n", "0,0,0,0\n"
    return "".join(rows)


def lasot_tree(root):
    for name, length in {"bird-2": 70, "yoyo-15": 30, "bird-1": 20}.items():
        home = root / name.partition("-")[0] / name
        for index in range(length):
            save(home / f"img/{index + 1:08d}.jpg", picture(square(4)))
        write(home / "groundtruth.txt", box_rows(length))
        write(home / "full_occlusion.txt", ",".join(str(int(index in (3, 4))) for index in range(length)))
        write(home / "out_of_view.txt", ",".join(str(int(index == 12)) for index in range(length)))
    write(root / "testing_set.txt", "bird-2\nyoyo-15\n")
    return root


def otb_tree(root):
    for name, length in {"Toy": 70, "Vase": 45}.items():
        for index in range(length):
            save(root / name / f"img/{index + 1:04d}.jpg", picture(square(4)))
        write(root / name / "groundtruth_rect.txt", box_rows(length))
    return root


def label_maps(late):
    """Ten frames with an object that hides for two, and one that may come late."""
    first = [square(4 + index) * (index not in (1, 2)) for index in range(10)]
    return [one + 2 * square(36, 28 - index, 12) * (index >= late) for index, one in enumerate(first)]


def label_map_split(home, digits=5, step=1, late=4, prompts_only=False):
    """Two videos, with a meta file that has both YouTube-VOS's keys and LVOS's."""
    videos = {}
    for name, start in {"cat": late, "dog": 0}.items():
        names = [f"{1 + step * index:0{digits}d}" for index in range(10)]
        for index, labels in enumerate(label_maps(start)):
            save(home / f"JPEGImages/{name}/{names[index]}.jpg", picture(labels > 0))
            if not prompts_only or index in (0, start):
                save_palette(
                    home / f"Annotations/{name}/{names[index]}.png",
                    labels * (labels == 2 if prompts_only and index else 1),
                )
        spans = {"1": names[:9], "2": names[start:]}
        objects = {
            label: {"category": f"{name}{label}", "frames": own}
            | {"frame_range": {"start": own[0], "end": own[-1], "frame_nums": len(own)}}
            for label, own in spans.items()
        }
        videos[name] = {"objects": objects}
    write(home / ("valid_meta.json" if step > 1 else "meta.json"), json.dumps({"videos": videos}))
    return home.parent


def sav_split(home):
    for index in range(37):
        labels = label_maps(late=4)[index // 4]
        save(home / f"JPEGImages_24fps/sav_1/{index:05d}.jpg", picture(labels > 0))
        for number in (0, 1) if index % 4 == 0 else ():
            save(home / f"Annotations_6fps/sav_1/{number:03d}/{index:05d}.png", np.asarray(labels == number + 1))
    write(home / "sav_val.txt", "sav_1\n")
    return home.parent
