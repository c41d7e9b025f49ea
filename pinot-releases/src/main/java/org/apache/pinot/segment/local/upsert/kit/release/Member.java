package org.apache.pinot.segment.local.upsert.kit.release;

import static org.apache.pinot.segment.local.upsert.kit.release.Signature.constructor;
import static org.apache.pinot.segment.local.upsert.kit.release.Signature.function;
import static org.apache.pinot.segment.local.upsert.kit.release.Signature.method;

import com.google.common.collect.MoreCollectors;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.version.PinotVersion;
import org.apache.pinot.segment.local.realtime.converter.RealtimeSegmentConverter;
import org.apache.pinot.segment.local.recordtransformer.RecordTransformerUtils;
import org.apache.pinot.segment.local.segment.creator.TransformPipeline;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.spi.creator.SegmentCreationDataSource;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.segment.spi.creator.SegmentVersion;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.NullValueVectorReader;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** The methods that differ between releases. The build checks each against the released jars. */
public enum Member {
  NEW_COLUMN_READER(
      constructor(Name.READER, Name.FORWARD, Name.DICTIONARY, Name.NULLS, "I"),
      constructor(Name.READER, Name.STRING, Name.FORWARD, Name.DICTIONARY, Name.NULLS, "I")),
  BUILD_SEGMENT(
      method("V", Name.CONVERTER, "build", Name.VERSION, ServerMetrics.class.getName()),
      method("V", Name.CONVERTER, "build", Name.VERSION)),
  START_DRIVER(
      method(
          "V",
          Name.DRIVER,
          "init",
          Name.GENERATOR,
          Name.SOURCE,
          Name.PIPELINE,
          "org.apache.pinot.spi.config.instance.InstanceType"),
      method("V", Name.DRIVER, "init", Name.GENERATOR, Name.SOURCE, Name.PIPELINE)),
  POST_MERGE_TRANSFORMERS(
      null,
      function(
          List.class.getName(),
          Name.TRANSFORMERS,
          "getPostPartialUpsertTransformers",
          TableConfig.class.getName(),
          Schema.class.getName())),
  REGISTER_VALIDATOR(null, function("V", Name.VALIDATOR + "Registry", "register", Name.VALIDATOR)),
  VALIDATE(
      null,
      method("V", Name.VALIDATOR, "validate", TableConfig.class.getName(), Schema.class.getName())),
  NEW_REJECTION(
      null, constructor("org.apache.pinot.spi.exception.ConfigValidationException", Name.STRING)),
  SKETCH_ENTRIES(theta(names -> method("I", names.apply("Sketch"), "getRetainedEntries"))),
  SKETCH_THETA(theta(names -> method("J", names.apply("Sketch"), "getThetaLong"))),
  NEW_UNION_BUILDER(theta(names -> constructor(names.apply(Name.BUILDER)))),
  SET_NOMINAL_ENTRIES(
      theta(
          names ->
              method(
                  names.apply(Name.BUILDER), names.apply(Name.BUILDER), "setNominalEntries", "I"))),
  BUILD_UNION(
      theta(names -> method(names.apply("Union"), names.apply(Name.BUILDER), "buildUnion"))),
  UNITE(
      theta(
          names ->
              method(
                  names.apply("CompactSketch"),
                  names.apply("Union"),
                  "union",
                  names.apply("Sketch"),
                  names.apply("Sketch"))));

  @SuppressWarnings("ImmutableEnumChecker") // It is never changed.
  private final List<@Nullable Signature> byRelease;

  /** In the order of the releases; the last holds for all later ones, and null means none. */
  Member(@Nullable Signature... byRelease) {
    this.byRelease = Arrays.asList(byRelease);
  }

  /** DataSketches 9 put the word Theta into the names of its classes. */
  private static Signature[] theta(Function<UnaryOperator<String>, Signature> signature) {
    return new Signature[] {
      signature.apply(name -> Name.THETA + name),
      signature.apply(
          name ->
              Name.THETA
                  + (name.endsWith("Sketch")
                      ? name.replace("Sketch", "ThetaSketch")
                      : "Theta" + name))
    };
  }

  public Optional<Signature> in(PinotRelease release) {
    return Optional.ofNullable(byRelease.get(Math.min(release.ordinal(), byRelease.size() - 1)));
  }

  /** Makes a class that implements the interface's one abstract method by calling this member. */
  @SuppressWarnings("unchecked") // The class that is made casts the arguments, as a lambda's does.
  <T> T as(Class<? super T> face) {
    Method slot =
        Arrays.stream(face.getMethods())
            .filter(each -> Modifier.isAbstract(each.getModifiers()))
            .collect(MoreCollectors.onlyElement());
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    try {
      MethodHandle target = in(PinotRelease.running()).orElseThrow().find(lookup);
      return (T)
          LambdaMetafactory.metafactory(
                  lookup,
                  slot.getName(),
                  MethodType.methodType(face),
                  MethodType.methodType(slot.getReturnType(), slot.getParameterTypes()),
                  target,
                  slot.getReturnType() == void.class
                      ? target.type().changeReturnType(void.class)
                      : target.type())
              .getTarget()
              .invoke();
    } catch (Throwable e) {
      throw new LinkageError(
          "Pinot " + PinotVersion.VERSION + " does not fit the kit's " + this, e);
    }
  }

  private static final class Name {
    static final String STRING = String.class.getName();
    static final String READER = PinotSegmentColumnReader.class.getName();
    static final String FORWARD = ForwardIndexReader.class.getName();
    static final String DICTIONARY = Dictionary.class.getName();
    static final String NULLS = NullValueVectorReader.class.getName();
    static final String CONVERTER = RealtimeSegmentConverter.class.getName();
    static final String DRIVER = SegmentIndexCreationDriverImpl.class.getName();
    static final String GENERATOR = SegmentGeneratorConfig.class.getName();
    static final String SOURCE = SegmentCreationDataSource.class.getName();
    static final String PIPELINE = TransformPipeline.class.getName();
    static final String VERSION = SegmentVersion.class.getName();
    static final String TRANSFORMERS = RecordTransformerUtils.class.getName();
    static final String VALIDATOR = "org.apache.pinot.spi.config.table.TableConfigValidator";
    static final String THETA = "org.apache.datasketches.theta.";
    static final String BUILDER = "SetOperationBuilder";
  }
}
